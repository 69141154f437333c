#include "formats/time_text.h"

#include <gtest/gtest.h>

namespace quern {
namespace {

using Form = ParsedTime::Form;

constexpr int64_t kMoment = 1'710'423'000'000;  // 2024-03-14T13:30:00Z

TEST(ParseTime, ReadsEachSpelling) {
  const std::vector<std::pair<Form, std::vector<std::string_view>>> spellings = {
      {Form::kEpoch,
       {"1710423000", "1710423000.0", "1710423000000", "1710423000000000",
        " 1710423000000000000 "}},
      {Form::kInstant,
       {"2024-03-14T13:30:00Z", "2024-03-14 13:30:00.000 UTC", "2024-03-14T19:00+05:30",
        "2024-03-14 09:30:00 -0400", "Thu, 14 Mar 2024 13:30:00 GMT", "14/Mar/2024:06:30:00 -0700",
        "Thu Mar 14 2024 14:30:00 GMT+0100 (Central European Standard Time)"}},
      {Form::kWallClock,
       {"2024-03-14 13:30", "2024/3/14 13:30:00", "20240314T133000", "March 14, 2024 1:30 PM",
        "14-Mar-24 13:30", "Thur, March 14th, 2024 at 1:30 p.m.", "2024年3月14日 13:30"}},
      {Form::kDayFirst, {"14/03/2024 13:30", "14.03.2024 13:30:00"}},
      {Form::kMonthFirst, {"3/14/24 1:30:00 pm"}}};
  for (const auto& [form, texts] : spellings) {
    for (const std::string_view text : texts) {
      const ParsedTime time = ParseTime(text, {}).value_or(ParsedTime());
      EXPECT_EQ(std::pair(time.milliseconds, time.form), std::pair(kMoment, form)) << text;
    }
  }
}

TEST(ParseTime, KeepsFractions) {
  for (const char* text :
       {"1710423000.1234567", "1710423000123456700", "2024-03-14T13:30:00.1234567"}) {
    const ParsedTime time = ParseTime(text, {}).value_or(ParsedTime());
    EXPECT_EQ(std::pair(time.milliseconds, time.nanoseconds), std::pair(kMoment + 123, 456'700U))
        << text;
  }
  EXPECT_EQ(ParseTime("-0.0005", {}).value().milliseconds, -1);
}

TEST(ParseTime, TakesEightDigitsForADateUnlessAUnitIsGiven) {
  EXPECT_EQ(ParseTime("19700102", {}).value().milliseconds, 86'400'000);
  EXPECT_EQ(ParseTime("19700102", 3).value().milliseconds, 19'700'102);
}

TEST(ParseTime, LeavesDayAndMonthOpen) {
  const ParsedTime time = ParseTime("01/02/1970 00:01", {}).value();
  EXPECT_EQ(time.form, Form::kEitherWay);
  EXPECT_EQ(time.milliseconds, 86'460'000);
  EXPECT_EQ(SwapDayAndMonth(time.milliseconds), 31 * int64_t{86'400'000} + 60'000);
}

TEST(ParseTime, NeedsTheOrderOfDayAndMonthBesideAnOffset) {
  const char* const text = "1/2/1970 1 AM +01:00";
  EXPECT_FALSE(ParseTime(text, {}));
  EXPECT_EQ(ParseTime(text, {}, /*day_first=*/false).value().milliseconds, 86'400'000);
  EXPECT_EQ(ParseTime(text, {}, /*day_first=*/true).value().milliseconds, 31 * int64_t{86'400'000});
}

TEST(ParseTime, RefusesWhatIsNoTime) {
  for (const char* text :
       {"", "soon", "2023-02-29", "2024-03-14 24:00", "2024-03-14 13", "13:30",
        "2024-03-14 13:30 EST", "13/13/2024", "99999999999999999999", "1.7E+12"}) {
    EXPECT_FALSE(ParseTime(text, {})) << text;
  }
}

}  // namespace
}  // namespace quern
