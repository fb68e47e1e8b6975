// Any bytes are a record or an error, also under an envelope with the right checksum.
#include "common/base/hash.h"
#include "common/base/json.h"
#include "common/store/records.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace fanjoin;
  proto::Envelope envelope;
  envelope.set_format(kLedgerFormat);
  envelope.set_payload(data, size);
  envelope.set_checksum(Checksum::Of(envelope.payload()));
  for (const std::string& bytes : {envelope.payload(), envelope.SerializeAsString()}) {
    proto::RunRecord run;
    proto::Segment segment;
    Unseal(bytes, run).IgnoreError();
    Unseal(bytes, segment).IgnoreError();
  }
  const absl::StatusOr<proto::Manifest> manifest = ParseManifest({data, size});
  if (manifest.ok() && ToJson(ParseManifest(ToJson(*manifest)).value()) != ToJson(*manifest)) {
    std::abort();
  }
  return 0;
}
