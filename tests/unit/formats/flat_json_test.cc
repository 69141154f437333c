#include "formats/flat_json.h"

#include <gtest/gtest.h>

#include "formats/text_reader.h"

namespace quern {
namespace {

TEST(FlatJsonLines, ReadsPlainValuesAndLeavesTheRest) {
  const std::string good =
      R"({"a": "x,}", "properties":{"n":-1709251200.125,"t":true,"z":null},"b":0.1})";
  for (const char* line :
       {R"({"a":"\n"})", R"({"a":[1]})", R"({"a":{"b":1}})", R"({"a":1e3})", R"({"a":01})",
        R"({"a":1.})", R"({"a":1234567890123456})", R"({"a":tru})", R"({"a":1,})", R"({"a":1}})",
        R"({"properties":{"a":1})", R"({"a" 1})", R"({"a":"x)", R"({x"a":1})", "{", ""}) {
    const std::string other = line;
    const std::string text = other + '\n' + good + "\r\n" + std::string(TextReader::kPadding, '"');
    FlatJsonLines lines({text.data(), text.size() - TextReader::kPadding});
    EXPECT_EQ(lines.Parse(), nullptr) << other;
    EXPECT_EQ(lines.Skip(), other + '\n');
    const Record* record = lines.Parse();
    ASSERT_NE(record, nullptr) << other;
    EXPECT_TRUE(lines.done());
    EXPECT_EQ(record->source, good);
    EXPECT_EQ(record->fields.at(0).text, "x,}");
    EXPECT_EQ(record->fields.at(1).number, 0.1);
    EXPECT_EQ(record->properties.at(0).number, -1709251200.125);
    EXPECT_EQ(record->properties.at(1).kind, Field::Kind::kTrue);
    EXPECT_EQ(record->properties.at(2).kind, Field::Kind::kNull);
  }
}

}  // namespace
}  // namespace quern
