// What a query cannot see: the parser's tree and limits. The rules are in tests/query/selectors.

#include "plan/selector.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/error.h"
#include "base/json.h"
#include "plan/casts.h"

namespace quern {
namespace {

using ::testing::HasSubstr;

Selector Parse(const std::string& text) { return ParseSelector(text, SelectorScope::kJoin); }

std::string Mistake(const std::string& text) {
  try {
    Parse(text);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

std::string Repeat(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST(Selector, ListsEachInputOnceAndFoldsTheRest) {
  const Selector selector =
      Parse(R"(properties["a"] in [1 + 2, "x"] and user["a"] == event["" + "a"])");
  ASSERT_EQ(selector.inputs.size(), 2);
  EXPECT_FALSE(selector.inputs[0].of_profile);
  EXPECT_TRUE(selector.inputs[1].of_profile);
  EXPECT_EQ(ToJson(selector.root.operands[0].operands[1].constant), R"([3,"x"])");
  EXPECT_EQ(Parse("any(x, [1, 2], any(y, [2, 3], x == y))").root.constant, Value::Bool(true));
}

TEST(Selector, LongRunsAreShallow) {
  const Selector selector =
      Parse(Repeat(R"(properties["a"] == 1 or )", 20'000) + R"(properties["a"] == 2)");
  EXPECT_EQ(EvaluateSelector(selector.root, {{Value::Number(2)}}), Value::Bool(true));
  EXPECT_EQ(Parse("2 in [" + Repeat("1, ", 20'000) + "2]").root.constant, Value::Bool(true));
}

TEST(Selector, RefusesDeepNesting) {
  for (const char* level : {"(", "[", "not ", "-", "floor(", "user[", R"(user["a"] + )"}) {
    EXPECT_THAT(Mistake(Repeat(level, 100'000) + "1"), HasSubstr("200 levels")) << level;
  }
  EXPECT_EQ(Parse(Repeat("(", 200) + "1" + Repeat(")", 200)).root.constant, Value::Number(1));
}

TEST(Selector, CountsPositionsInCharacters) {
  EXPECT_EQ(Mistake("'é' == nope"),
            "unknown name 'nope' at position 8 of the selector: 'é' == nope");
  EXPECT_THAT(Mistake("1 +"), HasSubstr("expected a value but found the end at position 4"));
  EXPECT_THAT(Mistake(R"(1 == "a\)"), HasSubstr("unclosed string at position 6"));
  EXPECT_THAT(Mistake(R"("\x")"), HasSubstr("bad escape"));
}

RC_GTEST_PROP(Selector, AnyRunOfTokensParsesOrIsRefusedWithAPosition, ()) {
  const auto token = rc::gen::element<std::string>(
      "1", "'a'", "\"", "\\", "(", ")", "[", "]", ",", "-", "<", "==", " not ", " in ", " or ",
      "any(x,", "x", "string(", "datetime(", "user['a']", "null");
  std::string text;
  for (const auto& part :
       *rc::gen::resize(8, rc::gen::container<std::vector<std::string>>(token))) {
    text += part;
  }
  const std::string mistake = Mistake(text);
  RC_ASSERT(mistake == "no error" || mistake.find(" at position ") != std::string::npos);
}

RC_GTEST_PROP(Selector, StringLiteralsRoundTrip, ()) {
  const auto text = *rc::gen::container<std::string>(rc::gen::inRange<char>(0, 127));
  RC_ASSERT(Parse(ToJson(Value::String(text))).root.constant.text() == text);
}

RC_GTEST_PROP(Casts, NumbersSurviveTheirText, (double number)) {
  RC_ASSERT(CastToNumber(CastToString(Value::Number(number))).number() == number);
}

}  // namespace
}  // namespace quern
