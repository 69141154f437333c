#include "ingest/live.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "store/compaction.h"
#include "unit/store/contents.h"

namespace quern {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr int64_t kMarch = 1'709'251'200;

std::string Keyed(int number) {
  return RawEvent("a", "u", kMarch + number, fmt::format(R"("$insert_id":"{}")", number));
}

size_t Segments(FileSystem& fs) { return Version::Require({fs, kStore}).manifest.segments.size(); }

class LiveTest : public testing::Test {
 protected:
  // The field at fault in each record that fails.
  Lines Faults(const std::string& json, WriteRules rules) {
    rules.now = kMarch * 1000;
    Lines fields;
    for (const FailedRecord& failed : writer_->WriteEvents(json, rules).failed) {
      fields.push_back(fmt::format("{} {}", failed.index, failed.field));
    }
    return fields;
  }

  Lines Update(std::string_view operation, std::string_view id = "u") {
    const std::string json =
        fmt::format(R"({{"$distinct_id":"{}","$ignore_time":true,{}}})", id, operation);
    EXPECT_EQ(writer_->UpdateProfiles(json, {}).accepted, 1) << json;
    return People(disk_);
  }

  FakeDisk disk_;
  std::unique_ptr<LiveWriter> writer_ =
      LiveWriter::Open(disk_, kStore, {.timezone = "Asia/Tokyo", .compact = false});
};

TEST_F(LiveTest, StartsAnEmptyStore) {
  EXPECT_THAT(Events(disk_), IsEmpty());
  EXPECT_THAT(People(disk_), IsEmpty());
  EXPECT_THAT(ScanAll(*Snapshot::Open(disk_, kStore), {}), IsEmpty());
}

TEST_F(LiveTest, AWriteShowsAtOnceAndARetryIsNotDoubled) {
  const auto before = Snapshot::Open(disk_, kStore);
  EXPECT_EQ(writer_->WriteEvents(Keyed(0) + Keyed(1), {}).accepted, 2);
  const std::string token = Snapshot::Open(disk_, kStore)->token();
  EXPECT_NE(token, before->token());
  EXPECT_EQ(writer_->WriteEvents('[' + Keyed(0) + ',' + Keyed(1) + ']', {}).accepted, 2);
  EXPECT_EQ(Snapshot::Open(disk_, kStore)->token(), token);
  EXPECT_EQ(Events(disk_).size(), 2);
  EXPECT_EQ(before->rows(Table::kEvents), 0);
}

TEST_F(LiveTest, FillsInTheTimeAndTheId) {
  EXPECT_THAT(Faults(R"({"event":"a","properties":{"$device_id":"d","token":"t"}})"
                     R"({"event":"b","properties":{"$ignore":true}})",
                     {}),
              IsEmpty());
  EXPECT_THAT(Events(disk_), ElementsAre(R"($device:d a 1709283600000 $device_id="d")"));
}

TEST_F(LiveTest, StoresTheValidRecordsOfAStrictRequest) {
  const std::string key = R"("$insert_id":"k")";
  EXPECT_THAT(
      Faults(Keyed(0) + RawEvent("", "u", kMarch, key) + RawEvent("a", "u", 5, key) +
                 RawEvent("a", "u", kMarch + 3601, key) + RawEvent("a", "null", kMarch, key) +
                 RawEvent("a", "u", kMarch) + RawEvent("a", "u", kMarch, R"("$insert_id":"a b")") +
                 R"({"event":"a","properties":{"time":1709251200,"$insert_id":"k"}})",
             {.strict = true}),
      ElementsAre("1 event", "2 properties.time", "3 properties.time", "4 properties.distinct_id",
                  "5 properties.$insert_id", "6 properties.$insert_id",
                  "7 properties.distinct_id"));
  EXPECT_EQ(Events(disk_).size(), 1);
}

TEST_F(LiveTest, ChecksTokensTimesAndLimits) {
  EXPECT_THAT(Faults(RawEvent("a", "u", kMarch, R"("token":"right")") + Keyed(1),
                     {.check_token = [](std::string_view token) { return token == "right"; }}),
              ElementsAre("1 properties.token"));
  EXPECT_THAT(Faults(R"({"event":"a","properties":{}})", {.require_time = true}),
              ElementsAre("0 properties.time"));
  std::string many;
  for (int i = 0; i <= 2000; ++i) many += Keyed(i);
  EXPECT_THAT(ErrorOf(ErrorCode::kSizeLimit, [&] { Faults(many, {}); }), HasSubstr("2000"));
  EXPECT_THAT(ErrorOf(ErrorCode::kBadInput, [&] { Faults('[' + Keyed(2), {}); }),
              HasSubstr("malformed"));
  EXPECT_EQ(Events(disk_).size(), 1);
}

TEST_F(LiveTest, AppliesEachProfileOperation) {
  EXPECT_THAT(Update(R"("$unset":["a"])"), IsEmpty());
  EXPECT_THAT(Update(R"("$set":{"a":1,"b":"x"})"), ElementsAre(R"(u - 0 a=1 b="x")"));
  EXPECT_THAT(Update(R"("$set_once":{"a":2,"c":3})"), ElementsAre(R"(u - 0 a=1 b="x" c=3)"));
  EXPECT_THAT(Update(R"("$add":{"a":-3,"b":1,"d":5})"), ElementsAre(R"(u - 0 a=-2 b="x" c=3 d=5)"));
  EXPECT_THAT(Update(R"("$unset":["a","b","c","d"])"), ElementsAre("u - 0"));
  EXPECT_THAT(Update(R"("$append":{"l":"p"})"), ElementsAre(R"(u - 0 l=["p"])"));
  EXPECT_THAT(Update(R"("$union":{"l":["q","p","q",1]})"), ElementsAre(R"(u - 0 l=["p","q",1])"));
  EXPECT_THAT(Update(R"("$remove":{"l":"q","m":1})"), ElementsAre(R"(u - 0 l=["p",1])"));
  EXPECT_THAT(Update(R"("$delete":"")"), IsEmpty());
  EXPECT_THAT(Update(R"("$set":{"z":null})"), ElementsAre("u - 0 z=null"));
}

TEST_F(LiveTest, AppliesTheUpdatesOfARequestInOrder) {
  Update(R"("$set":{"old":1})");
  const WriteResult result = writer_->UpdateProfiles(
      R"([{"$distinct_id":"u","$delete":null},{"$distinct_id":"u","$add":{"n":1}},)"
      R"({"$distinct_id":"u","$add":{"n":"x"}},{"$distinct_id":"u"},{"$set":{}},)"
      R"({"$distinct_id":"u","$add":{"n":1}}])",
      {.now = kMarch * 1000});
  EXPECT_EQ(result.failed.size(), 3);
  EXPECT_THAT(People(disk_),
              ElementsAre(R"(u - 1709283600000 $last_seen=@"2024-03-01T09:00:00.000Z" n=2)"));
}

TEST_F(LiveTest, ProfileUpdatesFollowLinks) {
  Update(R"("$set":{"a":1})", "$device:d");
  writer_->WriteEvents(RawEvent("login", "u", kMarch, R"("$device_id":"d","$user_id":"u")"), {});
  EXPECT_THAT(Update(R"("$add":{"a":1})"), ElementsAre("u - 0 a=2"));
  EXPECT_THAT(Update(R"("$add":{"a":1})", "$device:d"), ElementsAre("u - 0 a=3"));
  EXPECT_THAT(Update(R"("$ignore_alias":true,"$add":{"a":1})", "$device:d"),
              ElementsAre("u - 0 a=3"));
  EXPECT_THAT(Update(R"("$delete":"")"), IsEmpty());
}

TEST_F(LiveTest, CompactionMergesSmallWrites) {
  for (int i = 0; i < 70; ++i) writer_->WriteEvents(Keyed(i), {});
  const Lines events = Events(disk_);
  EXPECT_EQ(Segments(disk_), 70);
  Compact({disk_, kStore}, Effort::kKeepUp, Resources::Of(0, 1), [] {});
  EXPECT_EQ(Segments(disk_), 1);
  EXPECT_EQ(Events(disk_), events);
}

TEST_F(LiveTest, CompactionKeepsADeletionMadeWhileItRuns) {
  Update(R"("$set":{"a":1})", "gone");
  Update(R"("$set":{"a":1})", "kept");
  bool first = true;
  Compact({disk_, kStore}, Effort::kFull, Resources::Of(0, 1), [&] {
    if (std::exchange(first, false)) Update(R"("$delete":"")", "gone");
  });
  EXPECT_THAT(People(disk_), ElementsAre("kept - 0 a=1"));
  EXPECT_EQ(Segments(disk_), 1);
}

TEST_F(LiveTest, WritersImportsQueriesAndCompactionRunAtOnce) {
  writer_ =
      LiveWriter::Open(disk_, kStore, {.on_compaction_error = [](auto why) { FAIL() << why; }});
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 3; ++thread) {
    threads.emplace_back([this, thread] {
      for (int i = 0; i < 60; ++i) {
        writer_->WriteEvents(Keyed(i) + Keyed(100 * (thread + 1) + i), {});
        writer_->UpdateProfiles(R"({"$distinct_id":"u","$ignore_time":true,"$add":{"n":1}})", {});
        EXPECT_GE(Snapshot::Open(disk_, kStore)->rows(Table::kEvents), 2 * (i + 1));
      }
    });
  }
  for (int i = 0; i < 10; ++i) ImportTexts(disk_, {Keyed(i) + Keyed(1000 + i)});
  threads.clear();
  EXPECT_EQ(Events(disk_).size(), 4 * 60 + 10);
  EXPECT_THAT(People(disk_), ElementsAre("u - 0 n=180"));
}

// Writes events from `first` on, and reports each one on `pipe` once it is acknowledged.
[[noreturn]] void WriteUntilKilled(const std::string& directory, int first, int pipe) {
  try {
    const auto writer = LiveWriter::Open(LocalFileSystem(), directory);
    for (int number = first;; ++number) {
      writer->WriteEvents(Keyed(number), {});
      if (write(pipe, &number, sizeof number) < 0) break;
    }
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
  _exit(1);
}

TEST(LiveWriter, AKilledProcessLosesNothingAndHoldsNoLock) {
  const std::string directory = fmt::format("{}quern-kill-{}", testing::TempDir(), getpid());
  int acknowledged = -1;
  for (int round = 0; round < 5; ++round) {
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    const pid_t child = fork();
    if (child == 0) WriteUntilKilled(directory, acknowledged + 1, ends[1]);
    close(ends[1]);
    for (int heard = 0; read(ends[0], &acknowledged, sizeof acknowledged) > 0; ++heard) {
      if (heard == 31 + round) kill(child, SIGKILL);
    }
    close(ends[0]);
    int status = 0;
    waitpid(child, &status, 0);
    ASSERT_TRUE(WIFSIGNALED(status));
    EXPECT_THAT(Events(LocalFileSystem(), directory).size() - acknowledged, testing::AnyOf(1, 2));
  }
  Compact({LocalFileSystem(), directory}, Effort::kFull, Resources::Of(0, 1), [] {});
  // `current`, the lock, a manifest, its log, and files of events, strings and the ranking.
  EXPECT_EQ(LocalFileSystem().List(directory).size(), 7);
  std::filesystem::remove_all(directory);
}

}  // namespace
}  // namespace quern
