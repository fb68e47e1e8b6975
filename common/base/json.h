#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"

namespace google::protobuf {
class Message;
}

namespace fanjoin {

// Appends `text` in quotes, escaped as JSON requires and otherwise as it is.
void AppendJsonString(absl::string_view text, std::string& json);

// A message as indented JSON, for manifests and `--json`. Protocol Buffers' own parser reads it,
// but its printer would put 64-bit counts in quotes, and maps in a different order each time.
std::string ToJson(const google::protobuf::Message& message);

// The same, for a message that would be too large to hold: its repeated `field` gets `count`
// elements that are made one at a time.
struct LazyElements {
  int field;
  size_t count;
  absl::FunctionRef<const google::protobuf::Message&(size_t index)> element;
};
std::string ToJson(const google::protobuf::Message& message, const LazyElements& lazy);

}  // namespace fanjoin
