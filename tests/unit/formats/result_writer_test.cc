#include "formats/result_writer.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "formats/grid.h"
#include "formats/parquet.h"

namespace quern {
namespace {

using enum ResultFormat;

// Each string is one call of Write.
std::string Print(ResultFormat format, const std::vector<std::string>& parts, size_t width = 80) {
  std::string out;
  const auto writer = MakeResultWriter(format, [&](std::string_view text) { out += text; }, width);
  for (const std::string& part : parts) writer->Write(part + "\n");
  writer->Finish();
  return out;
}

TEST(ResultWriter, JsonJoinsTheParts) {
  EXPECT_EQ(Print(kJson, {"1\n\"a\\n\"", "{}"}), "[1,\"a\\n\",{}]\n");
  EXPECT_EQ(Print(kJsonLines, {"1\n2", "3"}), "1\n2\n3\n");
}

TEST(ResultWriter, AnEmptyResult) {
  EXPECT_EQ(Print(kJson, {}), "[]\n");
  EXPECT_EQ(Print(kCsv, {}), "");
  EXPECT_EQ(Print(kTable, {}), "(0 rows)\n");
}

TEST(ResultWriter, CsvHeaderCoversEveryRowWithKeysFirst) {
  EXPECT_EQ(Print(kCsv, {R"({"value":null,"key":["a"]})", R"({"key":["b",2],"value":{"n":1.5}})",
                         R"({"key":[],"value":{"list":[1,2],"n":true}})"}),
            "key.0,key.1,value.n,value.list\na,,,\nb,2,1.5,\n,,true,\"[1,2]\"\n");
  EXPECT_EQ(Print(kTsv, {"[1,{\"a\":\"x\\ty\"}]"}), "0\t1.a\n1\t\"x\ty\"\n");
  EXPECT_EQ(Print(kCsv, {R"({"a.b":1,"a":{"b":2}})"}), "a.b,a.b_2\n1,2\n");
}

TEST(ResultWriter, CsvKeepsScalarsAndEmptyRows) {
  EXPECT_EQ(Print(kCsv, {"1\nnull\n\"say \\\"hi\\\"\""}), "value\n1\n\"\"\n\"say \"\"hi\"\"\"\n");
}

TEST(ResultWriter, CsvTextNeverRunsAsAFormula) {
  EXPECT_EQ(Print(kCsv, {R"({"=h":"=1+1","b":" @x","c":"-2+3","d":"-2","e":-2,"f":"+1,2"})"}),
            "'=h,b,c,d,e,f\n'=1+1,' @x,'-2+3,-2,-2,\"'+1,2\"\n");
}

TEST(ResultWriter, CsvOutgrowsMemory) {
  const std::string text(3 << 20, 'x');
  const std::string row = "{\"a\":\"" + text + "\"}";
  const std::string line = text + ",\n";
  EXPECT_TRUE(Print(kCsv, {row, row, row, row, "{\"b\":1}"}) ==
              "a,b\n" + line + line + line + line + ",1\n");
}

// Each row is flattened by another thread than the one before.
TEST(ResultWriter, ColumnsOfALargeResultAreInTheOrderOfFirstAppearance) {
  const std::string text(1 << 20, 'x');
  std::string rows = "{}";
  std::string expected = "text,o.8,o.7,o.6,o.5,o.4,o.3,o.2,o.1\n,,,,,,,,\n";
  for (size_t i = 0; i < 8; ++i) {
    rows += fmt::format("\n{{\"text\":\"{}\",\"o\":{{\"{}\":true}}}}", text, 8 - i);
    expected += text + std::string(i + 1, ',') + "true" + std::string(7 - i, ',') + "\n";
  }
  EXPECT_TRUE(Print(kCsv, {rows}) == expected);
}

TEST(ResultWriter, APieceHasTheColumnsOfTheWholeResult) {
  const std::string telling = Grid().Survey("{\"a\":1}\n{\"a\":2}\n{\"a\":\"x\"}\n{\"b\":null}\n");
  EXPECT_EQ(telling, "{\"a\":1}\n{\"a\":\"x\"}\n{\"b\":null}\n");
  std::string out;
  const auto writer = MakeResultWriter(kCsv, [&](std::string_view text) { out += text; });
  writer->Expect(telling);
  writer->Write("{\"b\":3}\n");
  writer->Finish();
  EXPECT_EQ(out, "a,b\n,3\n");
}

// Between them, the columns have every way to write nulls, with and without a dictionary.
TEST(ResultWriter, ParquetKeepsEachValueInItsRow) {
  constexpr int64_t kRows = 20'001;
  const std::string filler(700, 'x');  // Enough for two row groups.
  std::vector<std::string> lines;
  for (int64_t i = 0; i < kRows; ++i) {
    lines.push_back(fmt::format(R"({{"n":{},"text":"{}{}","half":{},"rare":{},"never":null}})", i,
                                filler, i % 7, i % 3 == 0 ? "null" : fmt::format("{}.5", i % 5),
                                i % 100 == 0 ? (i % 200 == 0 ? "true" : "false") : "null"));
  }
  const std::string file = Print(kParquet, lines);
  const auto reader = ReadParquet(file);
  ASSERT_EQ(reader->groups().size(), 2);
  int64_t i = 0;
  const auto check = [&](std::span<const ParquetColumn> columns, size_t rows) {
    for (size_t row = 0; row < rows && !HasFailure(); ++row, ++i) {
      EXPECT_EQ(columns[0].integers[row], i);
      EXPECT_EQ(columns[1].text(row), filler + std::to_string(i % 7));
      EXPECT_EQ(columns[2].null(row) ? -1 : columns[2].numbers[row], i % 3 == 0 ? -1 : i % 5 + 0.5);
      EXPECT_EQ(columns[3].null(row) ? -1 : columns[3].integers[row],
                i % 100 != 0 ? -1 : 1 - (i / 100 % 2));
      EXPECT_TRUE(columns[4].null(row));
    }
    return true;
  };
  for (const size_t group : {0, 1}) reader->Read(group, {{0, 1, 2, 3, 4}}, 4096, check);
  EXPECT_EQ(i, kRows);
}

TEST(ResultWriter, CsvRefusesEndlessColumns) {
  std::string rows = "{}";
  for (int i = 0; i <= 16384; ++i) rows += fmt::format("\n{{\"{}\":1}}", i);
  EXPECT_THROW(Print(kCsv, {rows}), Error);
}

TEST(ResultWriter, TableAlignsWideTextAndEscapesControls) {
  EXPECT_EQ(Print(kTable, {R"({"city":"東京","n":5})", R"({"city":"e\u0301","n":null})",
                           R"({"city":"\u001b\n","n":120})"}),
            "city         n\n"
            "--------  ----\n"
            "東京         5\n"
            "e\u0301         null\n"
            "\\u001b\\n   120\n"
            "(3 rows)\n");
}

TEST(ResultWriter, AWideTableBecomesRecords) {
  EXPECT_EQ(Print(kTable, {R"({"name":"a long name","n":1})"}, 10),
            "-- row 1\nname  a long name\nn     1\n(1 row)\n");
}

}  // namespace
}  // namespace quern
