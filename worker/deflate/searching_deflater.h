#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

struct isal_zstream;

namespace fanjoin {

// Ordinary deflate, by ISA-L. A stream refers to nothing before it, ends on a byte boundary and has
// no final block, so streams can be joined end to end.
class SearchingDeflater {
 public:
  SearchingDeflater();
  ~SearchingDeflater();

  // Appends to `out`. The text has no NUL. After the `last` text, the next starts a new stream.
  void Compress(absl::string_view text, bool last, std::string& out);

  // Drops an unfinished stream.
  void Reset() { begun_ = false; }

 private:
  std::unique_ptr<isal_zstream> stream_;
  std::vector<uint8_t> tables_;
  std::vector<uint8_t> output_;
  bool begun_ = false;
};

}  // namespace fanjoin
