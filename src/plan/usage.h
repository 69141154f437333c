#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

namespace quern {

// Which parts of a value some code can observe. It describes the reads, whatever the value turns
// out to be: `e.name.length` is a member "length" of a member "name". The engine supplies a
// stored column whole as soon as any part of it is used.
//
// A node that is not whole and has no members is still observed as to its type and, if it is a
// primitive, its value. So `if (row.user)` and `e.name == "x"` need nothing more, but anything that
// can turn an object into text does.
struct Usage {
  // Everything in the value can be seen, as by output, for…in or unknown code.
  bool whole = false;
  // Members read by name or index. The length of an array is the member "length".
  std::map<std::string, Usage> members;
  // Members are also read under names that are computed, as in `properties[name]`. The engine
  // guesses which from Analysis::strings, and runs the query again if the guess was short.
  bool computed_members = false;
  // For an array: the items from this index on are used whole, as by `key.slice(1)`.
  uint32_t whole_from = kNone;
  // For a number: if not 0, only floor(value / grain) is observed, as when a time becomes a day.
  int64_t grain = 0;

  static constexpr uint32_t kNone = UINT32_MAX;

  static Usage Whole() { return {.whole = true}; }
  // Uses `leaf` at the end of `path`.
  static Usage At(std::span<const std::string> path, Usage leaf);

  // Adds what `other` observes.
  void Add(const Usage& other);

  // Such as "{name, properties: {price}, time/86400000}", or "*" for whole.
  std::string ToString() const;
};

}  // namespace quern
