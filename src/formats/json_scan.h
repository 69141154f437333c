#pragma once

#include <cstddef>
#include <string_view>

namespace quern {

// Where the value that starts at `at` ends, or npos. Whether it is valid is the parser's affair.
size_t JsonValueEnd(std::string_view text, size_t at);

}  // namespace quern
