#include "optimize/grain.h"

#include <algorithm>
#include <array>
#include <string>
#include <unordered_map>

#include "optimize/dominance.h"

namespace quern::optimize {
namespace {

using View = Tap::View;

// What a setter's arguments stand for, in order.
constexpr std::array<int64_t, 5> kClockFields = {kDay, kHour, kMinute, kSecond, 1};

// What is left of a date's old time by a setter with `count` arguments is a multiple of the
// result, plus any digits below the last field that it sets.
int64_t GrainOfSetter(const DateMethod& setter, size_t count, bool& clears) {
  const size_t first = std::ranges::find(kClockFields, setter.grain) - kClockFields.begin();
  clears = first > 0 && first + count >= kClockFields.size();
  if (first == 0) return kDay;
  return kClockFields[clears ? first - 1 : first + std::max<size_t>(count, 1) - 1];
}

// Of "2024-03-01T09:30:15.000Z", up to `end`. A year with more digits only makes it coarser.
int64_t GrainOfIsoPrefix(int64_t end) {
  if (end <= 11) return kDay;
  if (end <= 14) return kHour;
  if (end <= 17) return kMinute;
  return end <= 20 ? kSecond : 1;
}

int64_t ClearedBy(const Node& read) {
  const Node& member = *read.parent;
  if (read.role != Role::kObject || member.role != Role::kCallee) return 0;
  const std::optional<DateMethod> method =
      FindDateMethod(StaticName(member.Get(Role::kKey)).value_or(""));
  const std::vector<Node*>& arguments = member.parent->Arguments();
  if (!method || !method->sets || std::ranges::count(arguments, Kind::kSpread, &Node::kind) != 0) {
    return 0;
  }
  bool clears = false;
  const int64_t grain = GrainOfSetter(*method, arguments.size(), clears);
  return clears ? grain : 0;
}

}  // namespace

Values Convert(Heap& heap, const Values& values, const std::function<Conversion(Tap&)>& convert) {
  Values converted;
  Values rest = values;
  std::erase_if(rest.taps, [&](Tap* tap) {
    const Conversion conversion = tap->IsTime() ? convert(*tap) : std::nullopt;
    if (conversion && *conversion != nullptr) converted.Add(**conversion);
    return conversion.has_value();
  });
  heap.Coerce(rest);
  return converted;
}

Conversion Truncate(Tap& tap, int64_t grain) {
  tap.ObserveGrain(grain);
  return nullptr;
}

std::optional<DateMethod> FindDateMethod(std::string_view name) {
  // clang-format off
  static const std::unordered_map<std::string_view, int64_t> kFields = {
      {"FullYear", kDay}, {"Year", kDay}, {"Month", kDay}, {"Date", kDay}, {"Day", kDay},
      {"TimezoneOffset", kDay}, {"Hours", kHour}, {"Minutes", kMinute}, {"Seconds", kSecond},
      {"Milliseconds", 1}, {"Time", 1}};
  static const std::unordered_map<std::string_view, int64_t> kTexts = {
      {"toDateString", kDay}, {"toLocaleDateString", kDay}, {"toString", kSecond},
      {"toUTCString", kSecond}, {"toGMTString", kSecond}, {"toTimeString", kSecond},
      {"toLocaleString", kSecond}, {"toLocaleTimeString", kSecond}, {"toISOString", 1},
      {"toJSON", 1}};
  // clang-format on
  if (name == "valueOf") return DateMethod();
  if (const auto text = kTexts.find(name); text != kTexts.end()) {
    return DateMethod{.result = name == "toJSON" ? Types{kString | kNull} : kString,
                      .grain = text->second};
  }
  const bool sets = name.starts_with("set");
  if (!sets && !name.starts_with("get")) return std::nullopt;
  name.remove_prefix(3);
  if (name.starts_with("UTC")) name.remove_prefix(3);
  const auto field = kFields.find(name);
  if (field == kFields.end()) return std::nullopt;
  return DateMethod{.sets = sets, .grain = field->second};
}

Conversion ThroughDateMethod(Tap& tap, std::string_view name, const Arguments& arguments) {
  const std::optional<DateMethod> method = FindDateMethod(name);
  if (!method || tap.view() != View::kDate || !arguments.spread.empty()) return std::nullopt;
  if (name == "getTime" || name == "valueOf") return &tap.As(View::kShifted);
  if (name == "toISOString" || name == "toJSON") return &tap.As(View::kIsoText);
  if (!method->sets) {
    // Options can name a zone, or ask for more fields.
    return arguments.MayHave(1) ? std::nullopt : Truncate(tap, method->grain);
  }
  bool clears = false;
  tap.ObserveGrain(GrainOfSetter(*method, arguments.fixed.size(), clears));
  return clears ? nullptr : &tap.As(View::kShifted);
}

Conversion ThroughStringMethod(Tap& tap, std::string_view name, const Arguments& arguments) {
  if (tap.view() != View::kIsoText) return std::nullopt;
  if (name == "split") {
    const Constant* separator = arguments.At(0).AsConstant();
    if (separator == nullptr || separator->text != "T") return std::nullopt;
    return &tap.As(View::kIsoHalves);
  }
  const std::optional<int64_t> start = arguments.At(0).AsInteger();
  const std::optional<int64_t> limit = arguments.At(1).AsInteger();
  if (!start || !limit || *start < 0) return std::nullopt;
  constexpr int64_t kIsoLength = 24;
  if (name == "slice") {
    return Truncate(tap, GrainOfIsoPrefix(*limit < 0 ? kIsoLength + *limit : *limit));
  }
  if (name == "substring") return Truncate(tap, GrainOfIsoPrefix(std::max(*start, *limit)));
  if (name == "substr") return Truncate(tap, GrainOfIsoPrefix(*start + *limit));
  return std::nullopt;
}

int64_t ClearedGrain(const Node& identifier) {
  const Variable& variable = *identifier.variable;
  const Node* function = identifier.function;
  if (variable.writes.size() != 1 || function->uses_arguments) return 0;
  // The one write must not come between the statement and the read.
  const Node& write = *variable.writes.front();
  if (write.function != function) return 0;
  for (const Node* read : variable.reads) {
    const int64_t grain = write.end() <= read->begin() ? ClearedBy(*read) : 0;
    if (grain != 0 && read->function == function && Precedes(*read->parent->parent, identifier))
      return grain;
  }
  return 0;
}

}  // namespace quern::optimize
