// The flags and arguments of a command, as plain data.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"

namespace quern {

struct Flag {
  // Such as "-o,--output". A name without a dash, such as "PATH", is a positional argument.
  std::string names;
  // Such as "FILE". A switch and a positional argument have none.
  std::string value_name;
  std::string help;
  // Called with each value given. A kUsage error from it is shown under the flag's name.
  std::function<void(const std::string&)> set;
  bool repeatable = false;
  bool required = false;
  // If set, the flag may stand alone and have this value, and another must follow an `=`.
  std::string implied;
};

// A target keeps its value unless the flag is given, and outlives the parse.
class Flags {
 public:
  // The result of each of these lasts until the next call.
  Flag& Add(Flag flag) { return flags_.emplace_back(std::move(flag)); }
  Flag& Switch(std::string names, std::string help, bool& target);
  Flag& Text(std::string names, std::string value_name, std::string help, std::string& target);
  Flag& Text(std::string names, std::string value_name, std::string help,
             std::optional<std::string>& target);
  Flag& List(std::string names, std::string value_name, std::string help,
             std::vector<std::string>& target);
  // Repeatable. `value_name` is such as "NAME=VALUE", and `add` gets the two sides.
  Flag& Pairs(std::string names, const std::string& value_name, std::string help,
              std::function<void(std::string name, const std::string& value)> add);
  Flag& Size(std::string names, std::string help, uint64_t& bytes);
  Flag& Duration(std::string names, std::string help, std::chrono::milliseconds& target);

  template <typename T>
  Flag& Count(std::string names, std::string help, T& target, uint64_t least = 0,
              uint64_t most = std::numeric_limits<T>::max()) {
    return Add({std::move(names), "N", std::move(help), [=, &target](const std::string& text) {
                  target = static_cast<T>(ParseCount(text, least, most));
                }});
  }

  // One of some words, each of which stands for a T. `target` is a T or an optional one.
  template <typename T, typename Target>
  Flag& Choice(std::string names, std::string help, Target& target,
               const std::vector<std::pair<std::string_view, T>>& choices) {
    std::string words;
    for (const auto& choice : choices) words.append(words.empty() ? "" : "|").append(choice.first);
    return Add({std::move(names), words, std::move(help), [=, &target](const std::string& text) {
                  for (const auto& [word, value] : choices) {
                    if (word != text) continue;
                    target = value;
                    return;
                  }
                  throw Error(ErrorCode::kUsage, "'{}' is not one of {}", text, words);
                }});
  }

  // --store. This also sets the default: $QUERN_STORE, or else ./quern-data.
  Flag& Store(std::string& directory);

  const std::vector<Flag>& all() const { return flags_; }

  static uint64_t ParseCount(std::string_view text, uint64_t least, uint64_t most);

 private:
  std::vector<Flag> flags_;
};

}  // namespace quern
