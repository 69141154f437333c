#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/datetime.h"
#include "ingest/forgotten.h"
#include "ingest/rejected_rows.h"
#include "ingest/store_export.h"
#include "store/verify.h"
#include "unit/store/contents.h"

namespace quern {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

class VendorTest : public testing::Test {
 protected:
  ImportSummary Add(const std::string& text, const ImportOptions& options = {}) {
    return ImportTexts(disk_, {text}, options);
  }
  std::string Export() {
    std::string text;
    ExportStore(disk_, kStore, {}, [&](std::string_view bytes) { text += bytes; });
    return text;
  }
  std::string AllBytes() {
    std::string all;
    for (const auto& [path, bytes] : disk_.Files(kStore)) all += bytes;
    return all;
  }
  Erased Forget(const std::string& id) {
    return ForgetUsers({disk_, kStore}, {&id, 1}, {4 << 20, 1}, [] {});
  }

  FakeDisk disk_;
};

TEST_F(VendorTest, Amplitude) {
  Add(Sample("amplitude.json"), {.timezone = "Etc/GMT-1"});
  EXPECT_THAT(
      Heads(Events(disk_), 3),
      ElementsAre("7001 play 1709341199999", "7001 play 1709463600250", "7001 play 1709463900000"));
  EXPECT_THAT(Events(disk_)[2], AllOf(HasSubstr(R"(processed_time="2024:03:03 10:05:02.500000")"),
                                      HasSubstr(R"( insert_id="i2")"), HasSubstr("user_id=null")));
  EXPECT_EQ(Add(absl::StrReplaceAll(Sample("amplitude.json"), {{"dev-1", "dev-2"}})).duplicates, 3);
}

TEST_F(VendorTest, TheUserColumnCanBeChosen) {
  Add(Sample("amplitude.json"), {.user_column = "device_id"});
  EXPECT_THAT(Events(disk_)[0], AllOf(StartsWith("dev-1 play"), HasSubstr("amplitude_id=7001")));
  EXPECT_THAT(
      ErrorOf(ErrorCode::kUsage, [&] { Add(Sample("amplitude.json"), {.user_column = "x"}); }),
      HasSubstr("no column 'x'"));
}

TEST_F(VendorTest, PostHog) {
  const ImportSummary summary = ImportTexts(disk_, {Sample("posthog.jsonl"), R"({"files":["a"]})"});
  EXPECT_EQ(std::pair(summary.rows, summary.links), std::pair(3UL, 1UL));
  EXPECT_THAT(Events(disk_),
              ElementsAre(R"(bob first 1709251201000 $insert_id="e2" n=1 person_id="p0" )"
                          R"(person_properties={"plan":"free"} uuid="e2")",
                          AllOf(StartsWith("bob $pageview"), HasSubstr(R"(time=7 token="t")")),
                          StartsWith("bob $identify")));
  Add(R"({"distinct_id":"bob","person_id":"p1","properties":{"plan":"pro"}})");
  EXPECT_THAT(Heads(Events(disk_), 1), ElementsAre("p1", "p1", "p1"));
  EXPECT_THAT(People(disk_), ElementsAre(R"(p1 - 0 plan="pro")"));
}

TEST_F(VendorTest, Segment) {
  const ImportSummary summary = Add(Sample("segment.jsonl"));
  EXPECT_EQ(std::tuple(summary.rows, summary.duplicates, summary.links), std::tuple(7, 1, 2));
  EXPECT_THAT(
      Heads(Events(disk_), 3),
      ElementsAre("ann page 1709251201000", "ann Buy 1709251203000", "ann Cart 1709251204000"));
  EXPECT_THAT(Events(disk_)[1], HasSubstr(R"(price=5 segment_type="track" type="gift")"));
  EXPECT_THAT(People(disk_), ElementsAre(EndsWith(R"(email="ann@example.com" plan="pro")")));
  // An earlier call that arrives later only fills gaps.
  Add(R"({"type":"identify","messageId":"m0","userId":"ann","timestamp":"2024-02-01T00:00:00Z",)"
      R"("traits":{"plan":"trial","age":30}})");
  EXPECT_THAT(People(disk_), ElementsAre(EndsWith(R"(age=30 email="ann@example.com" plan="pro")")));
}

TEST_F(VendorTest, SegmentsWarehouseTables) {
  Add("id,anonymous_id,user_id,event,event_text,timestamp,received_at\n"
      "m1,a1,,add_item,Add Item,2024-03-01 00:00:01,x\nm2,a1,7,buy,Buy,2024-03-01 00:00:02,x\n"
      "m2,a1,7,buy,Buy,2024-03-01 00:00:02,y\n");
  EXPECT_THAT(Events(disk_), ElementsAre(StartsWith("7 Add Item"), StartsWith("7 Buy")));
}

TEST_F(VendorTest, GoogleAnalytics) {
  Add(Sample("google_analytics.jsonl"));
  EXPECT_THAT(
      Events(disk_),
      ElementsAre(AllOf(StartsWith("12.50 page_view 1709251200000"),
                        HasSubstr(R"(ga_session_id=1709251100 geo={"country":"Peru"} page="42")"),
                        EndsWith(R"(user_properties={"tier":"gold"})")),
                  AllOf(StartsWith("12.50 purchase"), EndsWith("value=9.5"))));
}

TEST_F(VendorTest, ANewVersionOfADailyTableReplacesItButAnotherPartDoesNot) {
  const auto event = [](std::string_view name, int second, std::string_view date = "20240301") {
    return fmt::format(R"({{"event_date":"{}","event_timestamp":"170925120{}000000",)"
                       R"("event_name":"{}","user_pseudo_id":"u","event_params":[]}})"
                       "\n",
                       date, second, name);
  };
  Add(event("before", 0, "20240229") + event("a", 1) + event("b", 2));
  Add(event("c", 3));
  Add(event("c", 3));
  EXPECT_THAT(Heads(Events(disk_), 2), ElementsAre("u before", "u a", "u b", "u c"));
  Add(event("a", 1) + event("changed", 3) + event("d", 4));
  EXPECT_THAT(Heads(Events(disk_), 2), ElementsAre("u before", "u a", "u changed", "u d"));
}

TEST_F(VendorTest, OnePartOfADailyTablesNewVersionIsRefused) {
  const auto events = [](int first, int end) {
    std::string lines;
    for (int i = first; i < end; ++i) {
      lines += fmt::format(R"({{"event_date":"20240301","event_timestamp":"1709251200{:03}000",)"
                           R"("event_name":"a","user_pseudo_id":"u","event_params":[]}})"
                           "\n",
                           i);
    }
    return lines;
  };
  Add(events(0, 400));
  EXPECT_THAT(ErrorOf(ErrorCode::kBadInput, [&] { Add(events(200, 401)); }),
              HasSubstr("the 400 stored events"));
  EXPECT_EQ(Events(disk_).size(), 400);
  EXPECT_THAT(ErrorOf(ErrorCode::kBadInput,
                      [&] { Add(events(2, 401), {.input_name = "day-000000000000.json"}); }),
              HasSubstr("with only 399"));
  Add(events(0, 401));
  EXPECT_EQ(Events(disk_).size(), 401);
  Add(events(400, 402), {.whole_days = true});
  EXPECT_EQ(Events(disk_).size(), 2);
}

TEST_F(VendorTest, Shopify) {
  EXPECT_EQ(Add(Sample("shopify.csv")).rows, 3);
  EXPECT_THAT(Events(disk_),
              ElementsAre(AllOf(StartsWith("- Order"), HasSubstr("#503")),
                          R"(c1@example.com Order 1709353800000 $insert_id="#501" Currency="USD" )"
                          R"(Financial Status="paid" Name="#501" Total=26 items=[{"quantity":2,)"
                          R"("name":"Mug, blue","price":8,"sku":"MUG-B"},{"quantity":1,)"
                          R"("name":"Tea tin","price":10}] products=["MUG-B","Tea tin"])",
                          EndsWith(R"(products=["MUG-B","Tea tin","SP-1"])")));
  Add(absl::StrReplaceAll(Sample("shopify.csv"), {{"paid", "voided"}}));
  EXPECT_THAT(Events(disk_),
              ElementsAre(HasSubstr("voided"), HasSubstr("voided"), HasSubstr("refunded")));
}

TEST_F(VendorTest, OrdersAsASpreadsheetSavesThem) {
  Add("NAME;EMAIL;TOTAL;CREATED AT;LINEITEM QUANTITY;LINEITEM NAME\n"
      "#1;;;;1;Tea\n#2;8,0;1;01.03.2024;1;Mug\n#1;7,0;2,5;01.03.2024;2;Mug\n");
  EXPECT_THAT(Events(disk_),
              ElementsAre(AllOf(StartsWith("7 Order 1709251200000"), HasSubstr("TOTAL=2.5"),
                                EndsWith(R"(products=["Tea","Mug"])")),
                          StartsWith("8 Order")));
  const std::string serial =
      absl::StrReplaceAll(Sample("woocommerce.csv"),
                          {{"2024-03-01 09:00:00", "45352.4"}, {"2024-03-01 10:00:00", "45352.5"}});
  EXPECT_THAT(ErrorOf(ErrorCode::kBadInput, [&] { Add(serial); }), HasSubstr("day numbers"));
}

TEST_F(VendorTest, WooCommerceInAnyLanguage) {
  Add(Sample("woocommerce.csv"));
  EXPECT_THAT(
      Events(disk_),
      ElementsAre(EndsWith("items=[] products=[]"),
                  AllOf(StartsWith(R"(Eva Roth Order 1709287200000 $insert_id="71")"),
                        EndsWith(R"(items=[{"quantity":2,"name":"Mug, blue"},{"quantity":1,)"
                                 R"("name":"Tea"}] products=["Mug, blue","Tea"])"))));
}

TEST_F(VendorTest, PlainRecordsWithPropertiesKeepTheirOtherFields) {
  Add(R"({"event":"a","user_id":"u","time":1709251200,"app":"x","properties":{"n":1}})");
  Add(R"({"event":"b","distinct_id":"u","time":1709251201,"app":"y","properties":{"n":2}})");
  Add("event,user,ts,properties\nc,u,1709251202,\"{\"\"n\"\":3}\"\nd,u,1709251203,\n");
  EXPECT_THAT(Events(disk_),
              ElementsAre(R"(u a 1709251200000 app="x" n=1)", R"(u b 1709251201000 app="y" n=2)",
                          "u c 1709251202000 n=3", "u d 1709251203000"));
}

TEST_F(VendorTest, InvoiceLinesAndWarehouseCopiesNeedNoFlags) {
  Add("InvoiceNo,Name,Quantity,InvoiceDate,CustomerID\n1,Mug,-2,2024-03-01 00:00,7.0\n");
  Add("event,distinct_id,time,_insert_id\na,8,1709251200,k\na,8,1709251200,k\n");
  EXPECT_THAT(Events(disk_),
              ElementsAre(R"(7 Order Line 1709251200000 InvoiceNo=1 Name="Mug" Quantity=-2)",
                          R"(8 a 1709251200000 $insert_id="k")"));
}

TEST_F(VendorTest, AnAlignedTableNeedsNoLastLineEnd) {
  Add(" user  date      n\n 007   20240301  1\n 008   20240301  22", {.event_name = "buy"});
  EXPECT_THAT(Events(disk_),
              ElementsAre("007 buy 1709251200000 n=1", "008 buy 1709251200000 n=22"));
}

TEST_F(VendorTest, DropsAndHashesAtAnyDepth) {
  const ImportSummary summary = Add(
      RawEvent("a", "u", 1,
               R"("$Email":"abc","ip":1,"c":{"ip":2,"l":[{"email":"abc","n":1.50}],"z":3},"z":4)"),
      {.drop = {"ip", "c.z", "phone"}, .hash = {"email"}});
  // The SHA-256 of "abc", from FIPS 180-2.
  const std::string hash = "\"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad\"";
  EXPECT_THAT(Events(disk_),
              ElementsAre(fmt::format(
                  R"(u a 1000 $Email={0} c={{"l":[{{"email":{0},"n":1.5}}]}} z=4)", hash)));
  EXPECT_THAT(summary.Text(), HasSubstr("Dropped nothing for 'phone'"));
}

TEST_F(VendorTest, HashesWithAKey) {
  // The second test case of RFC 4231.
  Add(RawEvent("a", "u", 1, R"("x":"what do ya want for nothing?")"),
      {.hash = {"x"}, .hash_key = "Jefe"});
  EXPECT_THAT(Events(disk_)[0], HasSubstr("5bdcc146bf60754e6a042426089575c75a003f089d2739839dec"));
}

TEST_F(VendorTest, HashedIdsStillMerge) {
  ImportTexts(disk_, {Sample("identity.jsonl"), Sample("segment.jsonl")},
              {.hash = {"distinct_id"}});
  Add(Sample("shopify.csv"), {.hash = {"email"}, .as_is = true});
  EXPECT_EQ(Snapshot::Open(disk_, kStore)->users().size(), 5);
  EXPECT_THAT(Export(), AllOf(Not(HasSubstr("member-1")), Not(HasSubstr("\"ann\"")),
                              Not(HasSubstr("\"d1\"")), Not(HasSubstr("c1@"))));
}

TEST_F(VendorTest, RefusesToHideWhatTheIdGivesAway) {
  const std::string event = RawEvent("a", "a@example.com", 1, R"("$email":"a@example.com")");
  EXPECT_THAT(ErrorOf(ErrorCode::kUsage, [&] { Add(event, {.drop = {"$email"}}); }),
              HasSubstr("--hash distinct_id"));
}

TEST_F(VendorTest, KeepsRejectedRowsUntilTheirUserIsForgotten) {
  Add("user,event,time\nann,a,1\nann,a,soon\n\nanna,\"b\nc\",later\n",
      {.skip_bad_rows = true, .keep_bad_rows = true});
  EXPECT_THAT(AllBytes(), AllOf(HasSubstr(R"({"file":"file1","line":3,"reason":)"),
                                HasSubstr(R"("row":"ann,a,soon"})"), HasSubstr(R"("line":5,)")));
  EraseRejectedRows({disk_, kStore}, Lines{"ann"});
  EXPECT_THAT(AllBytes(), AllOf(Not(HasSubstr("soon")), HasSubstr("later")));
  Add("user,event,time\nbob,a,secret\n",
      {.skip_bad_rows = true, .keep_bad_rows = true, .drop = {"x"}});
  EXPECT_THAT(AllBytes(), Not(HasSubstr("secret")));
}

TEST_F(VendorTest, ImportingAnExportGivesTheSameStore) {
  for (const char* name : {"identity.jsonl", "segment.jsonl", "posthog.jsonl", "missing_keys.jsonl",
                           "google_analytics.jsonl", "shopify.csv", "funnel_ties.csv"}) {
    Add(Sample(name), {.timezone = "America/New_York"});
  }
  Add(RawEvent("early", "u", 5) + R"({"distinct_id":"tie","resolved_distinct_id":"once"})");
  const std::string text = Export();
  FakeDisk copy;
  ImportTexts(copy, {text});
  EXPECT_EQ(Events(copy), Events(disk_));
  EXPECT_EQ(People(copy), People(disk_));
  const ImportSummary again = Add(text);
  EXPECT_EQ(again.events + again.profiles + again.links, 0);
  for (FakeDisk* disk : {&disk_, &copy}) ImportTexts(*disk, {""}, {.merge_ids = false});
  EXPECT_EQ(Events(copy), Events(disk_));
}

TEST_F(VendorTest, ForgettingLeavesNoTraceAndChangesNothingElse) {
  Add(Sample("identity.jsonl") + Sample("mixed_types.jsonl"));
  Add(RawEvent("only-theirs", "$device:d1", 9, R"("version":"their-text")") +
      R"({"$distinct_id":"member-1","$properties":{"city":"old-town"}})");
  Add(R"({"$distinct_id":"member-1","$properties":{"city":"new-town"}})");
  Add(Sample("segment.jsonl"));
  Lines others = Events(disk_);
  std::erase_if(others, [](const std::string& line) { return line.starts_with("member-1"); });
  const auto open = Snapshot::Open(disk_, kStore);

  const Erased erased = Forget("$device:d1");
  EXPECT_EQ(std::tuple(erased.ids.size(), erased.events, erased.profiles), std::tuple(2, 4, 1));
  EXPECT_EQ(Events(disk_), others);
  EXPECT_THAT(People(disk_), ElementsAre(StartsWith("ann")));
  for (const char* text : {"member-1", "device:d1", "only-theirs", "their-text", "-town"}) {
    EXPECT_THAT(AllBytes(), Not(HasSubstr(text)));
  }
  EXPECT_EQ(Verify({disk_, kStore}, 1, [](size_t, size_t) {}).rows, others.size() + 1);
  EXPECT_THAT(Forget("member-1").ids, IsEmpty());
  EXPECT_EQ(Add(Sample("mixed_types.jsonl")).events, 0);
}

TEST_F(VendorTest, AnImportBringsBackNothingOfAForgottenUser) {
  const std::string theirs =
      Sample("identity.jsonl") + RawEvent("bad-clock", "member-1", 4'000'000'000) +
      R"({"$distinct_id":"member-1","$properties":{"city":"their-town"}})"
      "\n"
      R"({"distinct_id":"another","resolved_distinct_id":"member-1"})"
      "\n"
      R"({"type":"identify","userId":"member-1","anonymousId":"x","messageId":"m",)"
      R"("timestamp":"2024-01-01T00:00:00Z","traits":{"pet":"their-cat"}})";
  Add(theirs);
  Forget("member-1");
  EXPECT_EQ(Add(theirs).forgotten, 6);
  EXPECT_THAT(Heads(Events(disk_), 2), ElementsAre("$device:d2 land"));
  for (const char* text : {"member-1", "device:d1", "another", "their-"}) {
    EXPECT_THAT(AllBytes(), Not(HasSubstr(text)));
  }
  EXPECT_EQ(Add(theirs, {.restore_forgotten = true}).events, 4);
}

TEST_F(VendorTest, WhatAForgottenUserDoesLaterIsKept) {
  Add("user,event,time\n17850.0,old,2024-03-01\n", {.timezone = "Asia/Tokyo"});
  Forget("17850");
  const auto row = [](std::string_view name, int64_t hours) {
    return fmt::format("17850.0,{},{}\n", name, FormatDateTime(CurrentTime() + hours * kHourMs));
  };
  Add("user,event,time\n" + row("before", 8) + row("after", 10));
  EXPECT_THAT(Heads(Events(disk_), 2), ElementsAre("17850 after"));
}

TEST_F(VendorTest, AUserOfAHashedColumnStaysForgotten) {
  const std::string text = "email,event,time\na@example.com,buy,2024-03-01\n";
  Add(text, {.hash = {"email"}});
  Forget(Heads(Events(disk_), 1)[0]);
  EXPECT_EQ(Add(text, {.hash = {"email"}}).forgotten, 1);
  EXPECT_THAT(Events(disk_), IsEmpty());
}

TEST_F(VendorTest, APowerCutWhileForgettingKeepsEveryoneElse) {
  Add(Sample("identity.jsonl"));
  std::mt19937 random(1);
  std::vector<std::unique_ptr<FakeDisk>> cuts;
  disk_.before_step = [&] { cuts.push_back(disk_.AfterPowerCut(random)); };
  Forget("member-1");
  disk_.before_step = nullptr;
  for (const std::unique_ptr<FakeDisk>& cut : cuts) {
    EXPECT_THAT(Events(*cut).size(), testing::AnyOf(1, 4));
    ForgetUsers({*cut, kStore}, Lines{"member-1"}, {4 << 20, 1}, [] {});
    EXPECT_THAT(Heads(Events(*cut), 2), ElementsAre("$device:d2 land"));
    EXPECT_EQ(ImportTexts(*cut, {Sample("identity.jsonl")}).forgotten, 3);
    for (const auto& [path, bytes] : cut->Files(kStore))
      EXPECT_THAT(bytes, Not(HasSubstr("member")));
  }
}

}  // namespace
}  // namespace quern
