#pragma once

#include <absl/container/flat_hash_map.h>

#include <set>

#include "base/vector.h"
#include "exec/columns/code_map.h"

namespace quern {

// One code for each string that a routine meets, so that it compares strings as numbers. If all its
// columns share a dictionary, their codes stay as they are.
class StringCodes {
 public:
  explicit StringCodes(const std::set<const Dictionary*>& dictionaries)
      : dictionary_(dictionaries.size() == 1 ? *dictionaries.begin() : nullptr) {}

  const Dictionary* dictionary() const { return dictionary_; }

  // Whether a string that has a code so far is a name that objects inherit.
  bool has_inherited_name() const;
  // Requires a primitive other than a number.
  uint32_t Of(const Value& value);
  // Writes the codes of a column that has no extras.
  void Translate(const Vector& column, uint32_t* out);
  // Lets `vector` have such codes.
  void Lend(Vector& vector) const;

 private:
  const Dictionary* dictionary_;
  std::shared_ptr<Extras> extras_ = std::make_shared<Extras>();
  absl::flat_hash_map<std::string, uint32_t> codes_;
  absl::flat_hash_map<const Dictionary*, CodeMap> translations_;
};

}  // namespace quern
