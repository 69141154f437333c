#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace quern {

// A JavaScript data value, held natively. Arrays and objects are immutable and cheap to copy.
// Strings are UTF-8, with any lone surrogate encoded like a code point (WTF-8).
// Inner loops work on a Vector (vector.h), and make Values only once per distinct value.
class Value {
 public:
  enum class Kind : uint8_t {
    kUndefined,
    kNull,
    kBool,
    kNumber,
    kDate,  // Milliseconds, or NaN for an invalid date.
    kString,
    kJson,  // An array or object that is still JSON text. Parsed() gives its tree.
    kArray,
    kObject,
  };
  using Array = std::vector<Value>;
  using Object = std::vector<std::pair<std::string, Value>>;

  Value() = default;
  static Value Null() { return Make<Kind::kNull>(); }
  static Value Bool(bool value) { return Make<Kind::kBool>(value); }
  static Value Number(double value) { return Make<Kind::kNumber>(value); }
  static Value Date(double milliseconds) { return Make<Kind::kDate>(milliseconds); }
  static Value String(std::string_view text) { return Make<Kind::kString>(text); }
  static Value Json(std::string_view text) { return Make<Kind::kJson>(text); }
  static Value MakeArray(Array items);
  static Value MakeObject(Object fields);

  Kind kind() const { return static_cast<Kind>(data_.index()); }
  bool is(Kind other) const { return kind() == other; }
  bool nullish() const { return kind() <= Kind::kNull; }
  bool nested() const { return kind() >= Kind::kJson; }

  // Each requires the matching kind.
  bool boolean() const { return Get<Kind::kBool>(); }
  double number() const { return is(Kind::kDate) ? Get<Kind::kDate>() : Get<Kind::kNumber>(); }
  const std::string& text() const {
    return is(Kind::kJson) ? Get<Kind::kJson>() : Get<Kind::kString>();
  }
  const Array& items() const { return *Get<Kind::kArray>(); }
  const Object& fields() const { return *Get<Kind::kObject>(); }

  // The tree of a kJson value. Any other value is returned as it is.
  Value Parsed() const;

  // The field of an object, or the item of an array when `name` is an index. Else undefined.
  Value Member(std::string_view name) const;

  // The same kind and the same content. Numbers compare by their bits, so NaN equals itself.
  bool operator==(const Value& other) const;
  size_t Hash() const;
  struct Hasher {
    size_t operator()(const Value& value) const { return value.Hash(); }
  };

 private:
  template <Kind kKind, typename... Args>
  static Value Make(Args&&... args) {
    Value value;
    value.data_.emplace<static_cast<size_t>(kKind)>(std::forward<Args>(args)...);
    return value;
  }

  using Data =
      std::variant<std::monostate, std::monostate, bool, double, double, std::string, std::string,
                   std::shared_ptr<const Array>, std::shared_ptr<const Object>>;

  template <Kind kKind>
  const std::variant_alternative_t<static_cast<size_t>(kKind), Data>& Get() const {
    return std::get<static_cast<size_t>(kKind)>(data_);
  }

  Data data_;
};

}  // namespace quern
