#include "cli/flags.h"

#include <charconv>

#include "base/error.h"
#include "base/process.h"
#include "base/units.h"

namespace quern {

Flag& Flags::Switch(std::string names, std::string help, bool& target) {
  return Add({std::move(names), "", std::move(help), [&](const std::string&) { target = true; }});
}

Flag& Flags::Text(std::string names, std::string value_name, std::string help,
                  std::string& target) {
  return Add({std::move(names), std::move(value_name), std::move(help),
              [&](const std::string& text) { target = text; }});
}

Flag& Flags::Text(std::string names, std::string value_name, std::string help,
                  std::optional<std::string>& target) {
  return Add({std::move(names), std::move(value_name), std::move(help),
              [&](const std::string& text) { target = text; }});
}

Flag& Flags::List(std::string names, std::string value_name, std::string help,
                  std::vector<std::string>& target) {
  return Add({std::move(names), std::move(value_name), std::move(help),
              [&](const std::string& text) { target.push_back(text); }, /*repeatable=*/true});
}

Flag& Flags::Pairs(std::string names, const std::string& value_name, std::string help,
                   std::function<void(std::string name, const std::string& value)> add) {
  const auto split = [value_name, add = std::move(add)](const std::string& text) {
    const size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw Error(ErrorCode::kUsage, "'{}' is not of the form {}", text, value_name);
    }
    add(text.substr(0, equals), text.substr(equals + 1));
  };
  return Add({std::move(names), value_name, std::move(help), split, /*repeatable=*/true});
}

Flag& Flags::Size(std::string names, std::string help, uint64_t& bytes) {
  return Add({std::move(names), "SIZE", std::move(help),
              [&](const std::string& text) { bytes = ParseSize(text); }});
}

Flag& Flags::Duration(std::string names, std::string help, std::chrono::milliseconds& target) {
  return Add({std::move(names), "DURATION", std::move(help),
              [&](const std::string& text) { target = ParseDuration(text); }});
}

Flag& Flags::Store(std::string& directory) {
  directory = VariableOr("QUERN_STORE", "./quern-data");
  return Text("--store", "DIR", "The store (default: $QUERN_STORE, or ./quern-data)", directory);
}

uint64_t Flags::ParseCount(std::string_view text, uint64_t least, uint64_t most) {
  uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end() || count < least || count > most) {
    throw Error(ErrorCode::kUsage, "'{}' is not a whole number from {} to {}", text, least, most);
  }
  return count;
}

}  // namespace quern
