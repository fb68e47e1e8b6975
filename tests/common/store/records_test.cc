#include "common/store/records.h"

#include <gtest/gtest.h>

#include "common/base/hash.h"

namespace fanjoin {
namespace {

TEST(Records, NoticeEveryCutAndEveryChangedByte) {
  proto::Segment segment;
  segment.add_files()->set_id(7);
  const std::string sealed = Seal(segment);
  proto::Segment read;
  ASSERT_TRUE(Unseal(sealed, read).ok());
  EXPECT_EQ(read.files(0).id(), 7);
  for (size_t i = 0; i < sealed.size(); ++i) {
    std::string changed = sealed;
    changed[i] ^= 1;
    EXPECT_FALSE(Unseal(changed, read).ok()) << i;
    EXPECT_FALSE(Unseal(sealed.substr(0, i), read).ok()) << i;
  }
}

TEST(Records, OfALaterFormatAreRefusedAndNotTakenForDamage) {
  proto::Envelope envelope;
  envelope.set_format(kLedgerFormat + 1);
  envelope.set_checksum(Checksum::Of(""));
  proto::Segment segment;
  EXPECT_TRUE(absl::IsInvalidArgument(Unseal(envelope.SerializeAsString(), segment)));
  EXPECT_TRUE(absl::IsInvalidArgument(ParseManifest(R"({"format": 2, "new": 1})").status()));
}

TEST(Records, CannotNameAFileOutsideOut) {
  EXPECT_TRUE(ParseManifest(R"({"format": 1, "files": [{"name": "a.json"}]})").ok());
  EXPECT_TRUE(absl::IsDataLoss(
      ParseManifest(R"({"format": 1, "files": [{"name": "../a.json"}]})").status()));
}

}  // namespace
}  // namespace fanjoin
