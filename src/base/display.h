// Users' text, as a terminal shows it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace quern {

// `text` with each control character written as an escape, such as \n or \u001b, so that it cannot
// command a terminal or forge a line. The ASCII characters in `keep` stay as they are.
std::string EscapeControls(std::string_view text, std::string_view keep = "");

// The columns that UTF-8 `text` takes: two for a wide character, and none for a combining one.
size_t DisplayWidth(std::string_view text);

// Where the UTF-8 character that has byte `at` starts, or the end of `text` if that comes first.
size_t CharacterStart(std::string_view text, size_t at);

}  // namespace quern
