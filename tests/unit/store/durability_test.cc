// What failures, power cuts and damage do to a store.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "ingest/live.h"
#include "store/compaction.h"
#include "store/verify.h"
#include "unit/store/contents.h"

namespace quern {
namespace {

using testing::AnyOf;
using testing::HasSubstr;

constexpr int64_t kMarch = 1'709'251'200;
constexpr int64_t kApril = kMarch + 31 * 86'400;

const std::string kFirst =
    RawEvent("view", "$device:d", kMarch, R"("$insert_id":"a","page":"home","tags":[1])") +
    RawEvent("buy", "ann", kMarch + 9, R"("$insert_id":"b","price":2.5)") +
    R"({"$distinct_id":"ann","$properties":{"plan":"free"}})";
const std::string kSecond =
    RawEvent("buy", "ann", kMarch + 9, R"("$insert_id":"b","price":3)") +
    RawEvent("login", "bob", kApril, R"("$insert_id":"c","$device_id":"d","$user_id":"bob")") +
    R"({"$distinct_id":"ann","$properties":{"plan":"paid"}})";

std::unique_ptr<LiveWriter> OpenWriter(FakeDisk& disk) {
  return LiveWriter::Open(disk, kStore, {.compact = false});
}

void CompactFully(FakeDisk& disk) {
  Compact({disk, kStore}, Effort::kFull, Resources::Of(0, 1), [] {});
}

// A change to a store. It calls its argument at the moment when the change is acknowledged.
struct Change {
  std::string name;
  bool on_empty_disk;
  std::function<void(FakeDisk&, const std::function<void()>&)> make;
};

void PrintTo(const Change& change, std::ostream* out) { *out << change.name; }

Change ImportChange(std::string name, bool on_empty_disk, uint64_t memory) {
  return {std::move(name), on_empty_disk, [memory](FakeDisk& disk, const auto& acknowledge) {
            ImportTexts(disk, {kSecond}, {.memory = memory});
            acknowledge();
          }};
}

const std::vector<Change> kChanges = {
    ImportChange("FirstImport", true, 0),
    ImportChange("LaterImport", false, 0),
    ImportChange("SpillingImport", false, 1),
    {"LiveWrite", false,
     [](FakeDisk& disk, const auto& acknowledge) {
       const auto writer = OpenWriter(disk);
       writer->WriteEvents(kSecond.substr(0, kSecond.rfind('\n')), {});
       acknowledge();
     }},
    {"Compaction", false,
     [](FakeDisk& disk, const auto& acknowledge) {
       CompactFully(disk);
       acknowledge();
     }},
};

class ChangeTest : public testing::TestWithParam<Change> {
 protected:
  void SetUp() override {
    if (!GetParam().on_empty_disk) {
      ImportTexts(start_, {kFirst});
      OpenWriter(start_)->WriteEvents(RawEvent("view", "cy", kMarch + 1, R"("page":"faq")"), {});
    }
    before_ = Exported(start_);
    const auto disk = start_.Copy();
    GetParam().make(*disk, [] {});
    after_ = Exported(*disk);
  }

  // The store is whole, and repeating the change completes it and clears away what was left.
  void ExpectRecovery(FakeDisk& disk, bool acknowledged) {
    ASSERT_THAT(Exported(disk), AnyOf(acknowledged ? after_ : before_, after_));
    GetParam().make(disk, [] {});
    ASSERT_EQ(Exported(disk), after_);
    CompactFully(disk);
    const Manifest manifest = Version::Require({disk, kStore}).manifest;
    std::set<uint64_t> data_files;
    for (const Blob& blob : manifest.Blobs()) {
      if (blob.size > 0) data_files.insert(blob.file);
    }
    // The others are `current`, a manifest, its log and perhaps the compaction lock.
    ASSERT_LE(disk.Files(kStore).size(), data_files.size() + 4);
  }

  FakeDisk start_;
  Lines before_;
  Lines after_;
};

TEST_P(ChangeTest, SurvivesTheFailureOfEachStep) {
  for (const bool permanent : {false, true}) {
    for (int failing = 0, steps = 1; failing <= steps; ++failing) {
      SCOPED_TRACE(fmt::format("step {}{}", failing, permanent ? " and on" : ""));
      const auto disk = start_.Copy();
      steps = 0;
      disk->before_step = [&] {
        const int step = steps++;
        if (step == failing || (permanent && step > failing)) throw Error(ErrorCode::kIo, "fault");
      };
      bool acknowledged = false;
      try {
        GetParam().make(*disk, [&] { acknowledged = true; });
      } catch (const Error& error) {
        ASSERT_EQ(error.code(), ErrorCode::kIo) << error.what();
      }
      disk->before_step = nullptr;
      ASSERT_NO_FATAL_FAILURE(ExpectRecovery(*disk, acknowledged));
    }
  }
}

TEST_P(ChangeTest, SurvivesAPowerCutAtEachStep) {
  std::mt19937 random(1);
  const auto disk = start_.Copy();
  bool acknowledged = false;
  std::vector<std::pair<std::unique_ptr<FakeDisk>, bool>> cuts;
  const auto cut = [&](int times) {
    for (int i = 0; i < times; ++i) cuts.emplace_back(disk->AfterPowerCut(random), acknowledged);
  };
  disk->before_step = [&] { cut(2); };
  GetParam().make(*disk, [&] {
    acknowledged = true;
    cut(20);
  });
  for (const auto& [image, durable] : cuts)
    ASSERT_NO_FATAL_FAILURE(ExpectRecovery(*image, durable));
}

INSTANTIATE_TEST_SUITE_P(Store, ChangeTest, testing::ValuesIn(kChanges),
                         [](const auto& test) { return test.param.name; });

TEST(Store, ARetriedWriteIsDurableEvenIfTheFirstTryWasNeverSynced) {
  std::mt19937 random(1);
  const std::string event = RawEvent("view", "ann", kMarch, R"("$insert_id":"a")");
  for (int failing = 0, steps = 1; failing <= steps; ++failing) {
    FakeDisk disk;
    const auto writer = OpenWriter(disk);
    steps = 0;
    disk.before_step = [&] {
      if (steps++ == failing) throw Error(ErrorCode::kIo, "fault");
    };
    ErrorOf(ErrorCode::kIo, [&] { writer->WriteEvents(event, {}); });
    disk.before_step = nullptr;
    writer->WriteEvents(event, {});
    for (int i = 0; i < 10; ++i) ASSERT_EQ(Events(*disk.AfterPowerCut(random)).size(), 1);
  }
}

TEST(Store, CancellingAnImportAtAnyPointLeavesNoFile) {
  for (int cancelled_at = 0;; ++cancelled_at) {
    FakeDisk disk;
    int calls = 0;
    const auto progress = [&](const ImportProgress&) {
      if (calls++ >= cancelled_at) throw Error(ErrorCode::kCancelled, "interrupted");
    };
    try {
      ImportTexts(disk, {kFirst, kSecond}, {.memory = 1, .progress = progress});
      EXPECT_GT(cancelled_at, 10);
      return;
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), ErrorCode::kCancelled);
      ASSERT_FALSE(disk.Status(kStore));
      ASSERT_THAT(disk.Files(kStore), testing::IsEmpty());
    }
  }
}

TEST(Store, DamageGivesAnErrorAndNeverAWrongAnswer) {
  FakeDisk disk;
  ImportTexts(disk, {kFirst});
  ImportTexts(disk, {kSecond});
  const auto writer = OpenWriter(disk);
  writer->WriteEvents(RawEvent("view", "cy", kMarch + 1), {});
  const Lines after_one_write = Exported(disk);
  writer->WriteEvents(RawEvent("view", "di", kMarch + 2), {});
  const Lines right = Exported(disk);

  size_t refused = 0;
  const auto try_damaged = [&](const std::string& path, std::string bytes) {
    disk.Put(path, std::move(bytes));
    try {
      const Lines found = Exported(disk);
      // Damage to the end of a log looks like a write that a crash cut short.
      ASSERT_THAT(found, AnyOf(right, path.ends_with(".log") ? after_one_write : right)) << path;
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), ErrorCode::kCorrupt) << error.what();
      ErrorOf(ErrorCode::kCorrupt, [&] {
        Verify({disk, kStore}, 1, [](size_t, size_t) {});
        ADD_FAILURE() << "verify missed damage to " << path;
      });
      ++refused;
    }
  };
  for (const auto& [path, bytes] : disk.Files(kStore)) {
    for (size_t at = 0; at < bytes.size() && !HasFailure(); ++at) {
      std::string flipped = bytes;
      flipped[at] = static_cast<char>(flipped[at] ^ (1 << at % 8));
      try_damaged(path, flipped);
      if (!path.ends_with(".log")) try_damaged(path, bytes.substr(0, at));
    }
    disk.Put(path, bytes);
  }
  EXPECT_GT(refused, 5000);
}

TEST(Store, AMissingFileIsDamage) {
  FakeDisk disk;
  ImportTexts(disk, {kFirst});
  ImportTexts(disk, {kSecond});
  for (const auto& [path, bytes] : disk.Files(kStore)) {
    if (path.ends_with(".lock")) continue;
    const auto copy = disk.Copy();
    copy->Remove(path);
    const auto use = [&] {
      if (path.ends_with("current")) ImportTexts(*copy, {kFirst});
      Verify({*copy, kStore}, 1, [](size_t, size_t) {});
    };
    EXPECT_THAT(ErrorOf(ErrorCode::kCorrupt, use), HasSubstr(path + " is damaged: it is missing"));
  }
}

TEST(Store, RefusesANewerFormatByName) {
  FakeDisk disk;
  ImportTexts(disk, {kFirst});
  disk.Put(kStore + "/current", "Quern store, format 2\nwhatever it may say\n");
  EXPECT_THAT(ErrorOf(ErrorCode::kCorrupt, [&] { Events(disk); }), HasSubstr("format version 2"));
  EXPECT_THAT(ErrorOf(ErrorCode::kCorrupt, [&] { ImportTexts(disk, {kSecond}); }),
              HasSubstr("format version 2"));
}

}  // namespace
}  // namespace quern
