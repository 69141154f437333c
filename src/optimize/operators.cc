#include "optimize/operators.h"

#include <cstdlib>
#include <optional>

#include "optimize/grain.h"

namespace quern::optimize {
namespace {

using View = Tap::View;

// Longer ones are not names or units, and doubling a string takes few steps.
constexpr size_t kLongestConstant = 256;

Values ApplyLogical(std::string_view token, const Values& left, const Values& right) {
  Heap::Test(left);
  Values kept = left;
  if (token == "&&") {
    kept.objects.clear();
    kept.taps.clear();
  } else {
    kept.types &= ~kNullish;
    kept.open &= ~kNullish;
  }
  return kept | right;
}

std::optional<Values> Fold(Heap& heap, std::string_view token, const Constant* left,
                           const Constant* right) {
  if (left == nullptr || right == nullptr) return std::nullopt;
  if (!left->number || !right->number) {
    if (token != "+" || left->text.size() + right->text.size() > kLongestConstant) return {};
    return heap.String(left->text + right->text);
  }
  if (token == "+") return heap.Number(*left->number + *right->number);
  if (token == "-") return heap.Number(*left->number - *right->number);
  if (token == "*") return heap.Number(*left->number * *right->number);
  if (token == "/") return heap.Number(*left->number / *right->number);
  return std::nullopt;
}

// Follows a time through a shift or a division by a constant.
Values ApplyToTime(Heap& heap, std::string_view token, const Values& time, int64_t constant) {
  return Convert(heap, time, [&](Tap& tap) -> Conversion {
    constexpr int64_t kLargestDivisor = 4000 * kDay;
    const bool is_number = tap.view() <= View::kShifted;
    if (token == "/" && constant > 0 && (is_number || tap.view() == View::kQuotient) &&
        constant <= kLargestDivisor / tap.divisor()) {
      return &tap.As(View::kQuotient, tap.divisor() * constant);
    }
    if ((token != "+" && token != "-") || !is_number) return std::nullopt;
    tap.ObserveGrain(std::abs(constant));
    return &tap.As(View::kShifted);
  });
}

Values ApplyArithmetic(Heap& heap, std::string_view token, const Values& left,
                       const Values& right) {
  if (left.empty() || right.empty()) return {};
  Values result;
  if (const std::optional<int64_t> constant = right.AsInteger()) {
    result = ApplyToTime(heap, token, left, *constant);
  } else {
    heap.Coerce(left);
  }
  heap.Coerce(right);
  if (auto folded = Fold(heap, token, left.AsConstant(), right.AsConstant())) return *folded;
  const Types numeric = kNumber | kBoolean | kNullish;
  if (token == "+" && !(left.IsOnly(numeric) && right.IsOnly(numeric))) result.Add(kString);
  if (token != "+" || !(left.IsOnly(kString) || right.IsOnly(kString))) result.Add(kNumber);
  return result;
}

}  // namespace

Values ApplyOperator(Heap& heap, std::string_view token, const Values& left, const Values& right) {
  if (token == "&&" || token == "||" || token == "??") return ApplyLogical(token, left, right);
  const bool loose = token == "==" || token == "!=";
  if (token == "===" || token == "!==" ||
      (loose && (left.IsOnly(kNullish) || right.IsOnly(kNullish)))) {
    heap.Compare(left, right);
  } else if (token == "instanceof") {
    Heap::Test(left);
    const bool is_plain = heap.trusts_builtins() && !right.MayBe(kUnknown) &&
                          std::ranges::all_of(right.objects, [](const Object* object) {
                            return object->IsCallable() && !object->escaped;
                          });
    if (!is_plain) heap.RunUnknown(left | right);
  } else if (loose || token == "<" || token == "<=" || token == ">" || token == ">=") {
    if (loose) heap.Compare(left, right);
    heap.Coerce(left);
    heap.Coerce(right);
  } else {
    return ApplyArithmetic(heap, token, left, right);
  }
  return Values::Of(kBoolean);
}

Values RoundTowardZero(Heap& heap, const Values& time, const Values& unit) {
  if (time.empty() || unit.empty()) return {};
  heap.Coerce(unit);
  const int64_t grain = unit.AsInteger().value_or(0);
  // Below zero, a multiple of the unit would differ from the times just after it.
  return Values::Of(kNumber) | Convert(heap, time, [grain](Tap& tap) {
           return tap.IsRecentTime() && grain > 0 ? Truncate(tap, grain) : std::nullopt;
         });
}

}  // namespace quern::optimize
