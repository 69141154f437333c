#include "base/display.h"

#include <fmt/format.h>

#include <algorithm>
#include <clocale>
#include <cstdint>
#include <cwchar>

namespace quern {

std::string EscapeControls(std::string_view text, std::string_view keep) {
  constexpr std::string_view kNamed = "\n\r\t";
  std::string out;
  out.reserve(text.size());
  for (size_t at = 0; at < text.size(); ++at) {
    // U+0080 to U+009F are controls too.
    const bool high = text[at] == '\xC2' && at + 1 < text.size() && (text[at + 1] & 0xE0) == 0x80;
    if (high) ++at;
    const auto code = static_cast<uint8_t>(text[at]);
    if ((!high && code >= 0x20 && code != 0x7F) || keep.find(text[at]) != std::string_view::npos) {
      out += text[at];
    } else if (const size_t named = kNamed.find(text[at]); named != std::string_view::npos) {
      out.append(1, '\\').append(1, "nrt"[named]);
    } else {
      out += fmt::format("\\u{:04x}", code);
    }
  }
  return out;
}

size_t DisplayWidth(std::string_view text) {
  if (std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; })) return text.size();
  static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(kUtf8);
  size_t width = 0;
  while (!text.empty()) {
    wchar_t character = 0;
    std::mbstate_t state{};
    const size_t length = std::mbrtowc(&character, text.data(), text.size(), &state);
    const bool valid = length >= 1 && length <= text.size();
    const int columns = valid ? wcwidth(character) : -1;
    width += columns < 0 ? 1 : columns;
    text.remove_prefix(valid ? length : 1);
  }
  uselocale(previous);
  return width;
}

size_t CharacterStart(std::string_view text, size_t at) {
  if (at >= text.size()) return text.size();
  while (at > 0 && (text[at] & 0xC0) == 0x80) --at;
  return at;
}

}  // namespace quern
