// The values of literals. Rare spellings, such as octal, have none here and so count as unknown.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace quern::optimize {

std::optional<double> NumberLiteral(std::string_view text);

// `text` includes its quotes.
std::optional<std::string> StringLiteral(std::string_view text);

}  // namespace quern::optimize
