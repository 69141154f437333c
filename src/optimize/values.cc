#include "optimize/values.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "optimize/heap.h"
#include "optimize/tap.h"

namespace quern::optimize {
namespace {

constexpr size_t kMostConstants = 32;

uint32_t IdOf(const Constant* constant) { return constant->id; }
uint32_t IdOf(const Object* object) { return object->id; }
uint32_t IdOf(const Tap* tap) { return tap->id(); }

template <typename T>
bool Insert(std::vector<T*>& set, T* item) {
  const auto place =
      std::ranges::lower_bound(set, IdOf(item), {}, [](const T* other) { return IdOf(other); });
  if (place != set.end() && *place == item) return false;
  set.insert(place, item);
  return true;
}

template <typename T>
bool Merge(std::vector<T*>& set, const std::vector<T*>& other) {
  const size_t before = set.size();
  if (set.empty()) {
    set = other;
  } else {
    for (T* item : other) Insert(set, item);
  }
  return set.size() != before;
}

Types TypeOf(const Constant& constant) { return constant.number ? kNumber : kString; }

}  // namespace

Values Values::Of(const Constant& constant) {
  return {.types = TypeOf(constant), .constants = {&constant}};
}

bool Values::Add(const Values& other) {
  bool grew = (other.types & ~types) != 0 || (other.open & ~open) != 0;
  types |= other.types;
  open |= other.open;
  for (const Constant* constant : other.constants) {
    if ((open & TypeOf(*constant)) == 0) grew |= Insert(constants, constant);
  }
  if (constants.size() > kMostConstants) open = types;
  std::erase_if(constants, [this](const Constant* known) { return (open & TypeOf(*known)) != 0; });
  grew |= Merge(objects, other.objects);
  grew |= Merge(taps, other.taps);
  return grew;
}

bool Values::Add(Object& object) { return Insert(objects, &object); }

bool Values::Add(Tap& tap) { return Insert(taps, &tap); }

const Constant* Values::AsConstant() const {
  return open == 0 && objects.empty() && constants.size() == 1 ? constants.front() : nullptr;
}

std::optional<int64_t> Values::AsInteger() const {
  constexpr double kLargest = 1e15;
  const Constant* constant = AsConstant();
  if (constant == nullptr || !constant->number) return std::nullopt;
  const double number = *constant->number;
  if (number != std::floor(number) || std::abs(number) > kLargest) return std::nullopt;
  return static_cast<int64_t>(number);
}

Key Key::Of(const Values& values) {
  Key key{.any_index = (values.open & kNumber) != 0,
          .any_name = (values.open & kString) != 0 || values.MayBeObject()};
  if (key.any_name) return key;
  for (const Constant* constant : values.constants) key.names.push_back(constant->text);
  if (values.MayBe(kUndefined)) key.names.emplace_back("undefined");
  if (values.MayBe(kNull)) key.names.emplace_back("null");
  if (values.MayBe(kBoolean)) key.names.insert(key.names.end(), {"true", "false"});
  return key;
}

bool IsIndexLike(const std::string& name) {
  return ParseIndex(name) || name.starts_with('-') || name == "undefined" || name == "null" ||
         name == "true" || name == "false";
}

Values Arguments::At(size_t index) const {
  return index < fixed.size() ? fixed[index] : spread | Values::Of(kUndefined);
}

Values Arguments::From(size_t index) const {
  Values all = spread;
  for (; index < fixed.size(); ++index) all.Add(fixed[index]);
  return all;
}

Arguments Arguments::WithoutFirst() const {
  Arguments rest = *this;
  if (!rest.fixed.empty()) rest.fixed.erase(rest.fixed.begin());
  return rest;
}

}  // namespace quern::optimize
