#include "worker/slice_writer.h"

#include <isa-l/crc.h>

namespace fanjoin {
namespace {

// A slice outgrows this only when one element does. Its thread then waits for its turn, and
// streams.
constexpr size_t kMostBuffered = 32 << 20;

}  // namespace

SliceWriter::SliceWriter(const LoadedJob& loaded, SliceCaches& caches)
    : loaded_(loaded), caches_(caches) {
  for (const Output& output : loaded.outputs()) states_.push_back(output.layout().NewState());
}

void SliceWriter::Open(const OutputFile& file) {
  file_ = &file;
  loaded_.OutputOf(file).Open(file, states_[file.output].cursor);
}

std::vector<Slice> SliceWriter::Cut(uint64_t slice_bytes) {
  return CutIntoSlices(loaded_.OutputOf(*file_), states_[file_->output], slice_bytes);
}

void SliceWriter::Write(const Slice& slice, size_t index, FileAssembly& assembly,
                        std::atomic<uint64_t>& progress) {
  auto result = std::make_shared<EncodedSlice>();
  encoded_.clear();
  text_.Begin([&](absl::string_view text, bool last) {
    result->json_bytes += text.size();
    progress += text.size();
    if (file_->gzip) {
      result->crc =
          crc32_gzip_refl(result->crc, reinterpret_cast<const uint8_t*>(text.data()), text.size());
      deflater_.Compress(text, last, encoded_);
    } else if (!encoded_.empty() || !assembly.WriteEarly(index, text, /*wait=*/false)) {
      absl::StrAppend(&encoded_, text);
    }
    const bool too_much = encoded_.size() > kMostBuffered;
    if ((too_much || !file_->gzip) && assembly.WriteEarly(index, encoded_, too_much))
      encoded_.clear();
    return !assembly.failed();
  });
  WriteSlice(slice, states_[file_->output], text_);
  text_.End();
  if (assembly.failed()) return deflater_.Reset();
  result->bytes = encoded_;
  assembly.Add(index, std::move(result));
}

}  // namespace fanjoin
