#include "base/text.h"

#include <gtest/gtest.h>

#include "base/datetime.h"
#include "base/error.h"
#include "base/json.h"

namespace quern {
namespace {

std::string NumberText(double number) {
  std::string text;
  AppendNumber(number, text);
  return text;
}

TEST(Text, NumbersSwitchToExponentsWhereJavaScriptDoes) {
  EXPECT_EQ(NumberText(-0.0), "0");
  EXPECT_EQ(NumberText(-12.5), "-12.5");
  EXPECT_EQ(NumberText(0.1 + 0.2), "0.30000000000000004");
  EXPECT_EQ(NumberText(1e-6), "0.000001");
  EXPECT_EQ(NumberText(1.5e-7), "1.5e-7");
  EXPECT_EQ(NumberText(1.2e20), "120000000000000000000");
  EXPECT_EQ(NumberText(1e21), "1e+21");
}

TEST(Text, AstralCharactersSortBeforeTheEndOfTheBasicPlane) {
  EXPECT_LT(CompareUtf16("a\U0001F600", "a\uFF5E"), 0);
  EXPECT_GT(CompareUtf16("\U0001F600", "\uD7FF"), 0);
  EXPECT_LT(CompareUtf16("a", "ab"), 0);
}

TEST(Text, DatesRoundTripAndImpossibleOnesAreRefused) {
  EXPECT_EQ(ParseDateTime("1970-01-02T00:00:01.25Z"), 86'401'250);
  EXPECT_EQ(ParseDateTime("2023-02-29T00:00:00"), std::nullopt);
  EXPECT_EQ(FormatIso(-1), "1969-12-31T23:59:59.999Z");
  EXPECT_EQ(FormatIso(8'640'000'000'000'000), "+275760-09-13T00:00:00.000Z");
}

TEST(Json, KeepsWhatJsonParseKeeps) {
  EXPECT_EQ(ToJson(ParseJson(R"({"a": [1e2, "\ud83d\n", null], "b": 100000000000000000000})")),
            R"({"a":[100,"\ud83d\n",null],"b":100000000000000000000})");
  for (const char* text : {"", "1,2", "1] [2", "{\"a\":}", "nul"}) {
    EXPECT_THROW(ParseJson(text), Error) << text;
  }
}

}  // namespace
}  // namespace quern
