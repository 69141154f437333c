// JavaScript's rules for strings and for numbers as text. Strings are WTF-8, as in value.h.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace quern {

// Orders strings by UTF-16 code unit, as `<` does. The result is negative, zero or positive.
int CompareUtf16(std::string_view a, std::string_view b);

// The code units of `text`, lone surrogates included.
std::u16string ToUtf16(std::string_view text);

// The bytes of the first `count` lines, which `lines` has, with their newlines.
size_t SizeOfLines(std::string_view lines, size_t count);

// Appends what String(number) gives.
void AppendNumber(double number, std::string& out);

// The array index that `text` spells, with no sign and no leading zero.
std::optional<size_t> ParseIndex(std::string_view text);

// Whether every object has a member of this name, from Object.prototype.
bool IsInherited(std::string_view name);

}  // namespace quern
