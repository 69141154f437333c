// What the analysis knows of an expression: every value that it may have.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace quern::optimize {

struct Object;
class Tap;

// A set of the bits below.
using Types = uint8_t;
inline constexpr Types kUndefined = 1;
inline constexpr Types kNull = 2;
inline constexpr Types kBoolean = 4;
inline constexpr Types kNumber = 8;  // Or a BigInt.
inline constexpr Types kString = 16;
// Anything that code outside the analysis can make or reach.
inline constexpr Types kUnknown = 32;
inline constexpr Types kNullish = kUndefined | kNull;
inline constexpr Types kPrimitive = kNullish | kBoolean | kNumber | kString;

struct Constant {
  uint32_t id = 0;
  std::string text;              // As a key.
  std::optional<double> number;  // Unset for a string.
};

// The lists are ordered by id, so that every worker comes to the same result.
struct Values {
  Types types = 0;
  // Those of `types` that are not limited to `constants`.
  Types open = 0;
  std::vector<const Constant*> constants;
  std::vector<Object*> objects;
  // The parts of callbacks' inputs that this may be. They add no value of their own.
  std::vector<Tap*> taps;

  static Values Of(Types types) { return {.types = types, .open = types}; }
  static Values Of(const Constant& constant);
  static Values Of(Object& object) { return {.objects = {&object}}; }

  // Each returns whether the set grew.
  bool Add(const Values& other);
  bool Add(Types added) { return Add(Of(added)); }
  bool Add(Object& object);
  bool Add(Tap& tap);

  // An expression has no value until the analysis reaches it, or if it always throws.
  bool empty() const { return types == 0 && objects.empty(); }
  bool MayBe(Types some) const { return (types & some) != 0; }
  bool MayBeObject() const { return !objects.empty() || MayBe(kUnknown); }
  bool IsOnly(Types allowed) const { return objects.empty() && (types & ~allowed) == 0; }
  // The one value that it can have, if there is one.
  const Constant* AsConstant() const;
  std::optional<int64_t> AsInteger() const;
};

inline Values operator|(Values a, const Values& b) {
  a.Add(b);
  return a;
}

// The names that a member access may use.
struct Key {
  std::vector<std::string> names;
  bool any_index = false;
  bool any_name = false;

  static Key Of(const Values& values);
  static Key Named(std::string name) { return {.names = {std::move(name)}}; }
  static Key AnyIndex() { return {.any_index = true}; }
  static Key Any() { return {.any_name = true}; }

  bool computed() const { return any_index || any_name; }
};

// Whether `name` is what a number, a boolean or a nullish value becomes as a key, and so no
// method's.
bool IsIndexLike(const std::string& name);

// What a call passes.
struct Arguments {
  std::vector<Values> fixed;
  Values spread;  // Any further ones.

  Values At(size_t index) const;
  Values From(size_t index) const;
  bool MayHave(size_t index) const { return index < fixed.size() || !spread.empty(); }
  Arguments WithoutFirst() const;
};

}  // namespace quern::optimize
