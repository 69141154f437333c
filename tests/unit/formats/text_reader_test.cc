#include "formats/text_reader.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "formats/csv_reader.h"
#include "formats/json_reader.h"
#include "unit/store/contents.h"

namespace quern {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Each record as `name=value ...`, with strings in angle brackets, and each rejection as `!reason`.
class Listing final : public RecordSink {
 public:
  void Add(const Record& record) override {
    std::string line;
    for (const Field& field : record.fields) {
      if (field.is(Field::Kind::kMissing)) continue;
      line += fmt::format("{}{}=", line.empty() ? "" : " ", field.name);
      line += field.is(Field::Kind::kString)   ? fmt::format("<{}>", field.text)
              : field.is(Field::Kind::kNumber) ? fmt::format("{}", field.number)
              : field.is(Field::Kind::kTrue)   ? "true"
                                               : std::string(field.text);
    }
    lines.push_back(line);
  }
  bool Reject(std::string_view /*where*/, std::string_view reason) override {
    lines.push_back('!' + std::string(reason));
    return true;
  }

  Lines lines;
};

// A CSV header is a line with a column `a`.
Lines Read(const std::string& text, const std::optional<std::string>& encoding = {}) {
  FakeDisk disk;
  disk.Put("file", text);
  const std::unique_ptr<ByteStream> input = disk.Open("file");
  TextReader reader(*input, encoding, 1000);
  std::unique_ptr<TextFormat> format = DetectJson(reader.head());
  if (!format) {
    CsvTable table = DetectCsv(reader.head(),
                               {.score = [](auto cells) { return FindField(cells, "a") ? 1 : 0; }});
    reader.Skip(table.header_end);
    format = std::move(table.format);
  }
  Listing listing;
  Buffer<char> buffer;
  for (std::string_view chunk; !(chunk = reader.Next(*format, buffer)).empty();) {
    format->Parse(chunk, listing);
  }
  return listing.lines;
}

TEST(Csv, ReadsWhatSpreadsheetsSave) {
  for (const char* text : {"a,b\nx,1.5", "\uFEFFa,b\r\nx,1.5\r\n", "a,b\rx,1.5\r", "a;b\nx;1,5\n",
                           "a\tb\nx\t1.5\n", "a|b\nx|1.5\n", "a, b\nx, 1.5\n", "a,b,,\nx,1.5,,\n",
                           "Sales, 2024\n\na,b\n,\nx,1.5\n\na,b\n", "sep=;\na;b\nx;1.5\n",
                           "\"a\",\"b\"\n\"x\",\"1.5\"\n"}) {
    EXPECT_THAT(Read(text), ElementsAre("a=<x> b=1.5")) << text;
  }
}

TEST(Csv, ReadsQuotes) {
  EXPECT_THAT(Read("a,b\n\"x,\"\"y\"\"\r\nz\",12\" pizza\n\"\",\"q\"r\n"),
              ElementsAre("a=<x,\"y\"\nz> b=<12\" pizza>", "b=<qr>"));
}

TEST(Csv, KeepsCodesAsText) {
  EXPECT_THAT(
      Read("a\n0\n-0.5\n1e+3\nTRUE\n\"1,234.5\"\n007\n+44\n12E3\n1234567890123456\nNaN\n1.2.3\n"),
      ElementsAre("a=0", "a=-0.5", "a=1000", "a=true", "a=1234.5", "a=<007>", "a=<+44>", "a=<12E3>",
                  "a=<1234567890123456>", "a=<NaN>", "a=<1.2.3>"));
}

TEST(Csv, ReadsTheNegativesOfAccounts) {
  EXPECT_THAT(Read("a\n(3.75)\n3.75-\n(555)\n12-\n"),
              ElementsAre("a=-3.75", "a=-3.75", "a=<(555)>", "a=<12->"));
}

TEST(Csv, ReadsAlignedColumnsAndJsonCells) {
  EXPECT_THAT(Read(" a   b\r\n 007  1.5\r\n x   22\r\n"),
              ElementsAre("a=<007> b=1.5", "a=<x> b=22"));
  EXPECT_THAT(Read("a,b\n\"[1, 2]\",[x]\n"), ElementsAre("a=[1,2] b=<[x]>"));
}

TEST(Csv, SettlesTheDecimalMarkFromOtherNumbers) {
  EXPECT_THAT(Read("a;b\n1.200;0,5\n1\u00A0200;\u22123\n"),
              ElementsAre("a=1200 b=0.5", "a=1200 b=-3"));
  EXPECT_THAT(Read("a;b\n1.200;0.5\n1,200;3\n"), ElementsAre("a=1.2 b=0.5", "a=1200 b=3"));
}

TEST(Csv, NamesEveryColumn) {
  EXPECT_THAT(Read(",a,a\n1,2,3\n"), ElementsAre("column_1=1 a=2 a_2=3"));
  EXPECT_THAT(Read("a,b,\n1,2,3\n"), ElementsAre("a=1 b=2 column_3=3"));
}

TEST(Csv, RejectsBadRows) {
  EXPECT_THAT(Read("a,b\n1\n1,2,3\n\xE9,2\n1,2\n1,\"2\n"),
              ElementsAre(HasSubstr("has 1 cells"), HasSubstr("has 3 cells"),
                          HasSubstr("not UTF-8"), "a=1 b=2", HasSubstr("never closed")));
}

TEST(Json, ReadsLinesArraysAndDocuments) {
  for (const char* text : {"{\"a\":1}\n{\"a\":\"}\"}", "\n{\"a\":1}\r\n\r\n{\"a\":\"}\"}\r\n",
                           R"([{"a":1},{"a":"}"}])", R"({"a":1}{"a":"}"})",
                           "{\n \"a\": 1\n}\n{\n \"a\": \"}\"\n}\n"}) {
    EXPECT_THAT(Read(text), ElementsAre("a=1", "a=<}>")) << text;
  }
  EXPECT_THAT(ErrorOf(ErrorCode::kBadInput, [] { Read(R"([{"a":1},)"); }), HasSubstr("incomplete"));
}

TEST(Json, RejectsEachBadLineAlone) {
  const std::string deep = "{\"a\":" + std::string(5000, '[') + std::string(5000, ']') + '}';
  for (const std::string& bad :
       Lines{R"({"a":)", R"({"a":[1,]})", R"({"a":tru})", R"({"a":01})", R"({"a":1} x)",
             R"({"a":"\x"})", R"({"a":"x" "y"})", R"({"a" 1})", "{\"a\":\"\xFF\"}", "7", deep}) {
    EXPECT_THAT(Read("{\"a\":1}\n" + bad + "\n{\"a\":\"\u2028\"}"),
                ElementsAre("a=1", testing::StartsWith("!"), "a=<\u2028>"))
        << bad.substr(0, 20);
  }
}

TEST(TextReader, CutsOnlyBetweenRecords) {
  constexpr int kRows = 60'000;  // More than the head holds.
  std::string csv = "a,b\n";
  std::string json = "[";
  for (int i = 0; i < kRows; ++i) {
    csv += fmt::format("\"x\"\"\n{}\",5\" long\n", i);
    json += fmt::format(R"({}{{"a":"x\"\n{}","b":"5\" long"}})", i == 0 ? "" : ",", i);
  }
  for (const Lines& lines : {Read(csv), Read(json + ']')}) {
    ASSERT_EQ(lines.size(), kRows);
    for (int i = 0; i < kRows; ++i) ASSERT_EQ(lines[i], fmt::format("a=<x\"\n{}> b=<5\" long>", i));
  }
}

TEST(TextReader, DecodesOtherEncodings) {
  EXPECT_THAT(Read(std::string("\xFF\xFE"
                               "a\0\n\0\xE9\0",
                               8)),
              ElementsAre("a=<é>"));
  EXPECT_THAT(Read("a\n\x80\n", "windows-1252"), ElementsAre("a=<€>"));
}

}  // namespace
}  // namespace quern
