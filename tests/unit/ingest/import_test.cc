#include "ingest/import.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <thread>

#include "ingest/demo_shop.h"
#include "unit/store/contents.h"

namespace quern {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

constexpr int64_t kMarch = 1'709'251'200;

class ImportTest : public testing::Test {
 protected:
  ImportSummary Add(const std::string& text, const ImportOptions& options = {}) {
    return ImportTexts(disk_, {text}, options);
  }
  std::string Refusal(const std::string& text, const ImportOptions& options = {},
                      ErrorCode code = ErrorCode::kBadInput) {
    return ErrorOf(code, [&] { Add(text, options); });
  }

  FakeDisk disk_;
};

TEST_F(ImportTest, DoesNotShiftAnOldProjectsWallClockAgain) {
  const ImportSummary summary = Add(Sample("local_clock.jsonl"), {.timezone = "Asia/Seoul"});
  EXPECT_THAT(summary.Text(), HasSubstr("Times run 9 hours ahead of"));
  EXPECT_THAT(Heads(Events(disk_), 3), ElementsAre("u1 open 1646121600000", "u2 open 1646164800000",
                                                   "u3 open 1646186400000"));
  // 2022-02-28T23:00Z, 2022-03-01T11:00Z and 2022-03-01T17:00Z.
  EXPECT_THAT(Exported(disk_),
              ElementsAre(HasSubstr(":1646089200000,"), HasSubstr(":1646132400000,"),
                          HasSubstr(":1646154000000,")));
}

TEST_F(ImportTest, TheTimeBasisCanBeOverridden) {
  Add(Sample("local_clock.jsonl"), {.timezone = "Asia/Seoul", .time_basis = TimeBasis::kUtc});
  EXPECT_THAT(Events(disk_)[0], StartsWith("u1 open 1646154000000"));
}

TEST_F(ImportTest, LateProcessingIsNotTakenForAZone) {
  Add(RawEvent("a", "u", kMarch, R"("mp_processing_time_ms":1709254800000)"),
      {.timezone = "Asia/Tokyo"});
  EXPECT_THAT(Heads(Events(disk_), 3), ElementsAre("u a 1709283600000"));
}

TEST_F(ImportTest, KeepsBothInstantsOfARepeatedHour) {
  // 01:30 in New York on 2024-11-03, before and after the clocks go back.
  Add(RawEvent("a", "u", 1'730'611'800) + RawEvent("a", "u", 1'730'615'400),
      {.timezone = "America/New_York"});
  EXPECT_THAT(Events(disk_), ElementsAre("u a 1730597400000", "u a 1730597400000"));
  EXPECT_THAT(Exported(disk_), ElementsAre(HasSubstr("1730611800000"), HasSubstr("1730615400000")));
}

TEST_F(ImportTest, AStoreKeepsItsZone) {
  Add(RawEvent("a", "u", kMarch), {.timezone = "Asia/Tokyo"});
  Add(RawEvent("b", "u", kMarch));
  EXPECT_THAT(Events(disk_), ElementsAre("u a 1709283600000", "u b 1709283600000"));
  EXPECT_THAT(Refusal("", {.timezone = "UTC"}, ErrorCode::kUsage), HasSubstr("in Asia/Tokyo"));
  EXPECT_THAT(Refusal("", {.timezone = "Tokyo"}, ErrorCode::kUsage), HasSubstr("not a time zone"));
}

TEST_F(ImportTest, RefusesAnExportThatWasCutShort) {
  EXPECT_THAT(Refusal(Sample("cut_short.jsonl")),
              StartsWith("file1, line 3: the export is incomplete"));
  EXPECT_FALSE(disk_.Status(kStore));
  const ImportSummary summary = Add(Sample("cut_short.jsonl"), {.skip_bad_rows = true});
  EXPECT_EQ(std::tuple(summary.rows, summary.events, summary.rejected), std::tuple(3, 2, 1));
  EXPECT_THAT(summary.Text(), HasSubstr("Left out file1, line 3"));
  EXPECT_THAT(Refusal(R"({"error":"rate limit exceeded"})"), HasSubstr("incomplete"));
}

TEST_F(ImportTest, NamesTheFirstBadLineOfALargeFile) {
  std::string text;
  for (int line = 1; line <= 30'000; ++line) {
    text +=
        line % 20'000 == 5000 && line > 5000 ? "{\"event\":\n" : RawEvent("a", "u", kMarch + line);
  }
  EXPECT_THAT(Refusal(text + "oops\n", {.threads = 3}), StartsWith("file1, line 25000: malformed"));
}

TEST_F(ImportTest, OverlappingExportsGiveTheSameInAnyOrder) {
  const std::string a = Sample("overlap_a.jsonl");
  const std::string b = Sample("overlap_b.jsonl");
  for (const std::vector<Lines>& imports : std::vector<std::vector<Lines>>{
           {{a, b}}, {{b, a}}, {{a}, {b}}, {{b}, {a}}, {{a}, {b}, {a}, {b, a}}}) {
    FakeDisk disk;
    uint64_t duplicates = 0;
    for (const Lines& files : imports) duplicates += ImportTexts(disk, files).duplicates;
    EXPECT_EQ(duplicates, imports.size() <= 2 ? 1 : 7);
    EXPECT_THAT(Events(disk),
                ElementsAre(StartsWith("u1"), HasSubstr("amount=7"), StartsWith("u3")));
  }
}

TEST_F(ImportTest, EventsNeedNeitherKeyNorUser) {
  Add(Sample("missing_keys.jsonl"));
  EXPECT_THAT(Heads(Events(disk_), 2), ElementsAre("- job", "- job", "u1 tap", "u1 tap"));
  EXPECT_EQ(Snapshot::Open(disk_, kStore)->users().size(), 1);
}

TEST_F(ImportTest, RowsWithoutAKeyCountByOccurrence) {
  const std::string tap = RawEvent("tap", "u", kMarch);
  EXPECT_EQ(Add(tap + tap).events, 2);
  EXPECT_EQ(ImportTexts(disk_, {tap, tap + tap + tap, tap + tap}).events, 1);
  EXPECT_EQ(Events(disk_).size(), 3);
}

TEST_F(ImportTest, ImportingAgainChangesNothing) {
  std::string shop;
  WriteDemoShop(300, 1, [&](std::string_view line) { shop += line; });
  const ImportSummary first = Add(shop);
  const auto files = disk_.Files(kStore);
  const ImportSummary second = Add(shop, {.threads = 2});
  EXPECT_GT(first.profiles, 0);
  EXPECT_EQ(first.links, first.profiles);
  EXPECT_EQ(second.duplicates, first.events + first.profiles);
  EXPECT_TRUE(disk_.Files(kStore) == files);
}

TEST_F(ImportTest, SpillingAndThreadsDoNotChangeTheResult) {
  std::string shop;
  WriteDemoShop(300, 2, [&](std::string_view line) { shop += line; });
  Add(shop, {.memory = 1 << 30});
  FakeDisk small;
  ImportTexts(small, {shop}, {.memory = 200 << 10, .threads = 3});
  EXPECT_EQ(std::pair(disk_.scratch_files(), small.scratch_files()), std::pair(0, 1));
  EXPECT_EQ(Exported(small), Exported(disk_));
}

TEST_F(ImportTest, ImportsRunBesideEachOther) {
  std::vector<std::jthread> importers;
  for (int i = 0; i < 4; ++i) {
    const std::string path = fmt::format("part{}", i);
    disk_.Put(path, RawEvent("own", path, kMarch) + RawEvent("shared", "u", kMarch));
    importers.emplace_back([this, path] { Import(disk_, kStore, {path}, {.memory = 1 << 20}); });
  }
  importers.clear();
  EXPECT_THAT(Heads(Events(disk_), 2),
              ElementsAre("part0 own", "part1 own", "part2 own", "part3 own", "u shared"));
}

TEST_F(ImportTest, EachValueKeepsItsType) {
  Add(Sample("mixed_types.jsonl"));
  EXPECT_THAT(Events(disk_),
              ElementsAre(EndsWith("version=17"), EndsWith("version=17.5"),
                          EndsWith(R"(="17.0.2")"), EndsWith(R"(="17")"), EndsWith(R"(="0x11")"),
                          EndsWith("version=null"), EndsWith(R"($insert_id="i6")")));
}

TEST_F(ImportTest, AnExportGivesBackWhatWasImported) {
  const std::string line =
      R"({"event":"é\n","sampling_factor":0.5,"properties":{"time":1709251200123,)"
      R"("distinct_id":"\ud800","plain":"2024-01-02T03:04:05","fine":"2024-01-02T03:04:05.678901Z",)"
      R"("day":"2024-01-02","long":12345678901234567891,"deep":{"a":[1.50,"x y"]},"":null}})";
  Add(line);
  EXPECT_THAT(Exported(disk_), ElementsAre(line));
  EXPECT_THAT(Events(disk_)[0], HasSubstr(R"(day="2024-01-02" deep={"a":[1.5,"x y"]} )"
                                          R"(fine=@"2024-01-02T03:04:05.678Z")"));
}

TEST_F(ImportTest, NearUniqueStringsStayOutOfTheDictionary) {
  std::string text = "time,user,code,kind\n";
  for (int i = 0; i < 70'000; ++i) text += fmt::format("{},u,c{},k{}\n", kMarch + i, i, i % 3);
  Add(text, {.event_name = "a"});
  const auto snapshot = Snapshot::Open(disk_, kStore);
  EXPECT_EQ(snapshot->dictionary(Table::kEvents, kFirstProperty), nullptr);
  EXPECT_EQ(snapshot->properties(Table::kEvents)[0].loose_strings, 70'000);
  EXPECT_EQ(snapshot->dictionary(Table::kEvents, kFirstProperty + 1)->size(), 3);
  EXPECT_THAT(ScanAll(*snapshot, {.from = (kMarch + 69'999) * 1000}),
              ElementsAre(EndsWith(R"(code="c69999" kind="k0")")));
}

TEST_F(ImportTest, IdsAreText) {
  Add(R"({"event":"a","properties":{"time":1,"distinct_id":9007199254740993}})"
      "\n"
      R"({"event":"b","properties":{"time":1,"distinct_id":42}})"
      "\n" +
      RawEvent("c", "42", 1) + RawEvent("d", "042", 1) + RawEvent("e", "\uFF5E", 1) +
      RawEvent("f", "\U0001F600", 1));
  EXPECT_THAT(Heads(Events(disk_), 2), ElementsAre("042 d", "42 b", "42 c", "9007199254740993 a",
                                                   "\U0001F600 f", "\uFF5E e"));
}

TEST_F(ImportTest, IdsLoseADecimalZeroOnlyIfAllHaveOne) {
  ImportTexts(disk_, {"user,event,time\n7.0,a,1\n,b,1\n", "user,event,time\n7.0,c,1\n8,d,1\n"});
  EXPECT_THAT(Heads(Events(disk_), 2), ElementsAre("- b", "7 a", "7.0 c", "8 d"));
}

TEST_F(ImportTest, FinerTimesBreakTies) {
  Add("user,event,time\nu,third,1709251200000000900\nu,first,1709251200000000100\n"
      "u,second,1709251200000000100\n");
  EXPECT_THAT(Heads(Events(disk_), 2), ElementsAre("u first", "u second", "u third"));
}

TEST_F(ImportTest, MergesADeviceIntoItsUser) {
  EXPECT_EQ(Add(Sample("identity.jsonl")).links, 1);
  EXPECT_THAT(Heads(Events(disk_), 2),
              ElementsAre("$device:d2 land", "member-1 land", "member-1 login", "member-1 buy"));
}

TEST_F(ImportTest, MergingCanBeTurnedOffAndOn) {
  const Lines apart = {"$device:d1 land", "$device:d2 land", "member-1 login", "member-1 buy"};
  Add(Sample("identity.jsonl"), {.merge_ids = false});
  EXPECT_EQ(Heads(Events(disk_), 2), apart);
  Add(Sample("identity.jsonl"));
  EXPECT_EQ(Heads(Events(disk_), 2), apart);
  Add("", {.merge_ids = true});
  EXPECT_EQ(Snapshot::Open(disk_, kStore)->users().size(), 2);
}

TEST_F(ImportTest, FollowsTheOriginalMergesLinks) {
  Add(RawEvent("a", "anon1", 1) + RawEvent("b", "anon2", 2) + RawEvent("c", "anon3", 3) +
      RawEvent("d", "null", 4) + RawEvent("e", "nick", 5) +
      RawEvent("$merge", "anon1", 6, R"("$distinct_ids":["anon1","anon2"])") +
      RawEvent("$identify", "ann", 7, R"("$anon_id":"anon2","$identified_id":"ann")") +
      RawEvent("$identify", "bob", 8, R"("$anon_id":"anon1","$identified_id":"bob")") +
      RawEvent("$create_alias", "anon3", 9, R"("alias":"cy")") +
      RawEvent("$create_alias", "ann", 10, R"("alias":"nick")") +
      RawEvent("$identify", "bob", 11, R"("$anon_id":"null","$identified_id":"bob")"));
  EXPECT_THAT(
      Heads(Events(disk_), 2),
      ElementsAre("ann a", "ann b", "ann e", "ann $merge", "ann $identify", "ann $create_alias",
                  "bob $identify", "bob $identify", "cy c", "cy $create_alias", "null d"));
}

TEST_F(ImportTest, AMappingTableOverridesLinksInEitherOrder) {
  const std::string mapping = R"({"distinct_id":"member-1","resolved_distinct_id":"$device:d1"})";
  const std::string profile = R"({"$distinct_id":"member-1","$properties":{"a":1}})";
  for (const Lines& texts : {Lines{mapping, Sample("identity.jsonl"), profile},
                             Lines{profile, Sample("identity.jsonl"), mapping}}) {
    FakeDisk disk;
    for (const std::string& text : texts) ImportTexts(disk, {text});
    EXPECT_THAT(Heads(Events(disk), 1),
                ElementsAre("$device:d1", "$device:d1", "$device:d1", "$device:d2"));
    EXPECT_THAT(People(disk), ElementsAre("$device:d1 - 0 a=1"));
  }
}

TEST_F(ImportTest, ReadsPipelinesAndJqlEvents) {
  Add(R"({"event_name":"a","time":"2024-03-01 00:00:00","distinct_id":"u","insert_id":"i",)"
      R"("user_id":null,"properties":"{\"n\":1}"})"
      "\n"
      R"({"name":"b","distinct_id":"u","labels":[],"time":1709251200000,"properties":{"n":2}})",
      {.timezone = "Asia/Tokyo"});
  EXPECT_THAT(Events(disk_),
              ElementsAre("u b 1709251200000 n=2", R"(u a 1709283600000 $insert_id="i" n=1)"));
}

TEST_F(ImportTest, ReadsProfilesInEveryForm) {
  const auto profile = [](std::string_view id, int n) {
    return fmt::format(R"({{"$distinct_id":{},"$properties":{{"n":{}}}}})", id, n);
  };
  const auto page = [](const std::string& results) {
    return R"({"page":0,"status":"ok","results":[)" + results + "]}";
  };
  ImportTexts(disk_,
              {page(profile("1", 1) + ',' + profile("2", 2)) + page(profile("1", 3)) + page(""),
               "[\n  " + profile("3", 4) + ",\n  " + profile("4", 5) + "\n]"});
  Add(profile("\"2\"", 6) + '\n' +
      R"({"distinct_id":"5","properties":{"$last_seen":"2024-03-01T00:00:00"}})");
  Add("id,n\n4,7\n", {.people = true});
  EXPECT_THAT(People(disk_), ElementsAre("1 - 0 n=3", "2 - 0 n=6", "3 - 0 n=4", "4 - 0 n=7",
                                         StartsWith("5 - 1709251200000")));
}

TEST_F(ImportTest, AUserShowsTheirOwnProfileBeforeADevices) {
  Add(Sample("identity.jsonl") +
      R"({"$distinct_id":"$device:d1","$properties":{"$last_seen":"2024-03-01T00:00:00"}})");
  EXPECT_THAT(Heads(People(disk_), 3), ElementsAre("member-1 - 1709251200000"));
  Add(R"({"$distinct_id":"member-1","$properties":{"a":1}})");
  EXPECT_THAT(People(disk_), ElementsAre("member-1 - 0 a=1"));
}

TEST_F(ImportTest, TakesPlainColumnsByFlagOrByUsualName) {
  Add("What,Who,When,zip,n\nbuy,u,2024-03-01 00:00,02134,2.50\n", {.timezone = "Asia/Tokyo",
                                                                   .event_column = "what",
                                                                   .user_column = "Who",
                                                                   .time_column = "When"});
  const ImportSummary summary = Add(R"({"action":"view","user_id":"v","ts":1709251200,"ok":true})");
  EXPECT_THAT(summary.Text(), HasSubstr("user ids from 'user_id'"));
  EXPECT_THAT(Events(disk_), ElementsAre(R"(u buy 1709251200000 n=2.5 zip="02134")",
                                         "v view 1709283600000 ok=true"));
}

TEST_F(ImportTest, SaysWhichColumnIsMissingOrAmbiguous) {
  const ErrorCode usage = ErrorCode::kUsage;
  EXPECT_THAT(Refusal("event,user,day\n", {}, usage), HasSubstr("Name it with --time"));
  EXPECT_THAT(Refusal("event,user,customer,time\n", {}, usage), HasSubstr("'user' or 'customer'"));
  EXPECT_THAT(Refusal(R"({"event":"a","time":1})", {.user_column = "uid"}, usage),
              HasSubstr("there is no column 'uid'"));
  EXPECT_EQ(Add("event,time\na,1\n", {.user_column = ""}).events, 1);
}

TEST_F(ImportTest, SettlesDayAndMonthFromTheWholeFile) {
  const std::string open = "event,user,time\na,u,01/03/2024\n";
  EXPECT_THAT(Refusal(open), HasSubstr("--date-order"));
  EXPECT_THAT(Refusal(open + "b,u,13/03/2024\nc,u,03/13/2024\n"), HasSubstr("others the month"));
  Add(open + "b,u,13/03/2024\n");
  Add(open, {.date_order = DateOrder::kMonthFirst});
  EXPECT_THAT(Events(disk_),
              ElementsAre("u a 1704240000000", "u a 1709251200000", "u b 1710288000000"));
}

TEST_F(ImportTest, DoesNotTakeASpreadsheetsDayNumbersForSeconds) {
  const std::string text = "event,user,time\na,u,45352.5\n";
  EXPECT_THAT(Refusal(text), HasSubstr("day numbers"));
  Add(text, {.epoch_unit = EpochUnit::kSeconds});
  EXPECT_THAT(Events(disk_), ElementsAre("u a 45352500"));
}

TEST_F(ImportTest, ReadsFoldersOfCompressedFiles) {
  const std::string packed = Sample("identity.jsonl.gz");
  disk_.MakeDirectory("in");
  disk_.MakeDirectory("in/01");
  disk_.Put("in/01/export.csv", packed);
  disk_.Put("in/01/complete", "");
  disk_.Put("in/.hidden", "junk");
  EXPECT_EQ(Import(disk_, kStore, {"in"}, {}).events, 4);
  EXPECT_THAT(Refusal(packed.substr(0, packed.size() - 20)), HasSubstr("damaged or cut short"));
}

}  // namespace
}  // namespace quern
