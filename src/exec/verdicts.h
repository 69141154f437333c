#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace quern {

// Which merging reducers run as a tree, as probes found. See merge_probe.h.
class Verdicts {
 public:
  Verdicts() = default;
  // From text(), or empty.
  explicit Verdicts(std::string_view text);

  bool merges(uint32_t callback) const { return traits_.contains(callback) && !refuted(callback); }
  bool refuted(uint32_t callback) const {
    return traits_.contains(callback) && traits_.at(callback).empty();
  }
  // Requires merges().
  const std::string& traits(uint32_t callback) const { return traits_.at(callback); }

  // Takes what MergeProbe::Try gives.
  void Set(uint32_t callback, const std::optional<std::string>& traits) {
    traits_[callback] = traits.value_or("");
  }
  std::string text() const;

 private:
  std::map<uint32_t, std::string> traits_;
};

}  // namespace quern
