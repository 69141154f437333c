#include "base/units.h"

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include "base/error.h"

namespace quern {
namespace {

struct Unit {
  std::string_view name;       // As it is printed.
  std::string_view spellings;  // In lower case, each between bars.
  double scale;
};

constexpr std::array<Unit, 5> kSizes = {{{"bytes", "||b|", 1},
                                         {"KiB", "|k|kb|kib|", 0x1p10},
                                         {"MiB", "|m|mb|mib|", 0x1p20},
                                         {"GiB", "|g|gb|gib|", 0x1p30},
                                         {"TiB", "|t|tb|tib|", 0x1p40}}};
constexpr std::array<Unit, 5> kDurations = {{{"ms", "|ms|", 1},
                                             {"s", "||s|sec|", 1e3},
                                             {"min", "|m|min|", 60e3},
                                             {"h", "|h|", 3600e3},
                                             {"d", "|d|", 86400e3}}};

std::optional<double> ParseAmount(std::string_view text, std::span<const Unit> units, double most) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || !(number >= 0)) return std::nullopt;
  std::string spelling = "|";
  for (const unsigned char letter : std::string_view(end, text.end())) {
    if (letter != ' ') spelling += static_cast<char>(std::tolower(letter));
  }
  spelling += '|';
  for (const Unit& unit : units) {
    if (unit.spellings.find(spelling) != std::string_view::npos && number * unit.scale <= most) {
      return std::ceil(number * unit.scale);
    }
  }
  return std::nullopt;
}

std::string FormatAmount(double amount, std::span<const Unit> units) {
  while (units.size() > 1 && amount >= units[1].scale) units = units.subspan(1);
  return fmt::format("{:g} {}", std::round(amount / units[0].scale * 10) / 10, units[0].name);
}

}  // namespace

uint64_t ParseSize(std::string_view text) {
  if (const auto bytes = ParseAmount(text, kSizes, 0x1p60)) return static_cast<uint64_t>(*bytes);
  throw Error(ErrorCode::kUsage, "'{}' is not a size such as 512M or 4G", text);
}

std::chrono::milliseconds ParseDuration(std::string_view text) {
  constexpr double kCentury = 36525 * 86400e3;
  if (const auto amount = ParseAmount(text, kDurations, kCentury)) {
    return std::chrono::milliseconds(static_cast<int64_t>(*amount));
  }
  throw Error(ErrorCode::kUsage, "'{}' is not a duration such as 500ms, 30s, 10m, 2h or 7d", text);
}

std::string FormatSize(uint64_t bytes) { return FormatAmount(static_cast<double>(bytes), kSizes); }

std::string FormatDuration(std::chrono::milliseconds duration) {
  return FormatAmount(static_cast<double>(duration.count()), kDurations);
}

std::string FormatCount(uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string Counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", FormatCount(count), noun, count == 1 ? "" : "s");
}

}  // namespace quern
