#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/value.h"

namespace quern {

// The codes that mean the same in every Vector.
enum Code : uint32_t {  // NOLINT(performance-enum-size): codes are 32 bits wide.
  kUndefinedCode,
  kNullCode,
  kFalseCode,
  kTrueCode,
  kNumberCode,  // The row's value is in `numbers`.
  kDateCode,    // The row's milliseconds are in `numbers`.
  kFirstEntry,  // Entries of the dictionary follow, then the extras.
};

// A frozen list of distinct strings, the same in every process that opens one snapshot.
class Dictionary {
 public:
  virtual ~Dictionary() = default;

  uint32_t size() const { return size_; }
  // Names the dictionary within its snapshot.
  uint32_t id() const { return id_; }
  // Whether the entries are in ascending UTF-16 order.
  bool sorted() const { return sorted_; }

  // `entry` counts from 0. The text lives as long as the dictionary.
  virtual std::string_view Text(uint32_t entry) const = 0;
  // The first call may build an index.
  virtual std::optional<uint32_t> Find(std::string_view text) const = 0;

 protected:
  Dictionary(uint32_t id, uint32_t size, bool sorted) : id_(id), size_(size), sorted_(sorted) {}

 private:
  uint32_t id_;
  uint32_t size_;
  bool sorted_;
};

// Values that are in no dictionary: near-unique strings, nested values and computed ones. They
// may repeat. The list only grows, so what is learnt about an entry holds as long as `id` does.
struct Extras {
  Extras();

  const uint64_t id;
  std::vector<Value> values;
};

class ScriptArray;

// One column of a batch of rows. Any value fits, but strings are codes and numbers are unboxed.
struct Vector {
  // Empty when every row is a number.
  Buffer<uint32_t> codes;
  // Empty when no row is a number or a date. Otherwise as long as the batch, and initialised to
  // something at the other rows.
  Buffer<double> numbers;
  const Dictionary* dictionary = nullptr;
  std::shared_ptr<const Extras> extras;
  // Set for values that live in V8 and are opaque here. `codes` then index this array.
  std::shared_ptr<ScriptArray> script;

  static Vector Constant(const Value& value, size_t rows);
  static Vector Of(std::vector<Value> values);

  size_t size() const { return codes.empty() ? numbers.size() : codes.size(); }
  uint32_t first_extra() const { return kFirstEntry + (dictionary ? dictionary->size() : 0); }
  // One more than the greatest code that a row can have.
  uint32_t code_limit() const {
    return first_extra() + (extras ? static_cast<uint32_t>(extras->values.size()) : 0);
  }
  uint32_t code(size_t row) const { return codes.empty() ? kNumberCode : codes[row]; }

  Value At(size_t row) const;
  // Requires a code that does not refer to `numbers`.
  Value Decode(uint32_t code) const;

  // The given rows, in that order, repeats allowed.
  Vector Take(Indexes rows) const;
};

}  // namespace quern
