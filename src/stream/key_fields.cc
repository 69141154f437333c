#include "stream/key_fields.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "store/hash.h"

namespace quern {
namespace {

class RangeParser {
 public:
  explicit RangeParser(std::string_view text) : text_(text), rest_(text) {}

  std::vector<FieldRange> Parse() {
    std::vector<FieldRange> ranges;
    FieldRange whole_key;
    for (SkipSpaces(); !rest_.empty(); SkipSpaces()) {
      const bool dash = Eat('-');
      if (dash && !rest_.starts_with('k')) {
        if (!Ordering(whole_key)) Fail();
        continue;
      }
      Eat('k');
      SkipSpaces();
      ranges.push_back(Range());
    }
    if (ranges.empty() && (whole_key.numeric || whole_key.reverse)) return {whole_key};
    for (FieldRange& range : ranges) {
      if (range.numeric || range.reverse) continue;
      range.numeric = whole_key.numeric;
      range.reverse = whole_key.reverse;
    }
    return ranges;
  }

 private:
  FieldRange Range() {
    FieldRange range{.first_field = Number(1)};
    if (Eat('.')) range.first_byte = Number(1);
    Ordering(range);
    if (!Eat(',')) return range;
    range.last_field = Number(range.first_field);
    if (Eat('.')) range.last_byte = Number(0);
    Ordering(range);
    return range;
  }

  bool Ordering(FieldRange& range) {
    const size_t before = rest_.size();
    while (true) {
      if (Eat('n')) {
        range.numeric = true;
      } else if (Eat('r')) {
        range.reverse = true;
      } else {
        return rest_.size() < before;
      }
    }
  }

  uint32_t Number(uint32_t least) {
    uint32_t number = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), number);
    if (error != std::errc() || number < least) Fail();
    rest_ = {end, rest_.end()};
    return number;
  }

  bool Eat(char letter) {
    if (!rest_.starts_with(letter)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void SkipSpaces() {
    while (Eat(' ')) continue;
  }

  [[noreturn]] void Fail() const {
    throw Error(ErrorCode::kUsage,
                "'{}' is not a list of fields such as '-k1,1 -k2,2nr'. Fields count from 1, n is "
                "numeric and r is reverse",
                text_);
  }

  const std::string_view text_;
  std::string_view rest_;
};

void Invert(std::string& bytes, size_t from) {
  for (size_t i = from; i < bytes.size(); ++i) bytes[i] = static_cast<char>(~bytes[i]);
}

void AppendText(std::string_view text, std::string& out) {
  for (size_t zero = text.find('\0'); zero != std::string_view::npos; zero = text.find('\0')) {
    out.append(text.substr(0, zero + 1)) += '\1';
    text.remove_prefix(zero + 1);
  }
  out.append(text).append(2, '\0');
}

std::string_view TakeWhile(std::string_view& text, char least, char most) {
  const auto* const end =
      std::ranges::find_if(text, [&](char byte) { return byte < least || byte > most; });
  const std::string_view taken(text.begin(), end);
  text.remove_prefix(taken.size());
  return taken;
}

// As for sort -n, the number is exact at any length, and text that starts with none counts as 0.
void AppendDecimal(std::string_view text, std::string& out) {
  TakeWhile(text, ' ', ' ');
  const bool minus = text.starts_with('-');
  text.remove_prefix(minus ? 1 : 0);
  TakeWhile(text, '0', '0');
  const std::string_view whole = TakeWhile(text, '0', '9');
  text = text.starts_with('.') ? text.substr(1) : "";
  std::string_view fraction = TakeWhile(text, '0', '9');
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);

  const size_t start = out.size();
  // The first byte has its top bit set, so that inverting puts negative numbers first.
  constexpr size_t kLongest = 0x7F;
  out += static_cast<char>(0x80 + std::min(whole.size(), kLongest));
  if (whole.size() >= kLongest) out += fmt::format("{:010}", whole.size());
  out.append(whole).append(fraction) += '\0';
  if (minus && !(whole.empty() && fraction.empty())) Invert(out, start);
}

}  // namespace

std::vector<FieldRange> ParseFieldRanges(std::string_view text) {
  return RangeParser(text).Parse();
}

size_t KeyFields::FieldStart(std::string_view line, uint32_t field) const {
  return field == 1 ? 0 : std::min(FieldEnd(line, field - 1) + separator.size(), line.size());
}

size_t KeyFields::FieldEnd(std::string_view line, uint32_t field) const {
  for (size_t start = 0;;) {
    const size_t end =
        separator.size() == 1 ? line.find(separator[0], start) : line.find(separator, start);
    if (end == std::string_view::npos) return line.size();
    if (--field == 0) return end;
    start = end + separator.size();
  }
}

std::string_view KeyFields::Cut(std::string_view line, const FieldRange& range) const {
  const size_t start = FieldStart(line, range.first_field) + range.first_byte - 1;
  size_t end = line.size();
  if (range.last_byte != 0) {
    end = std::min(FieldStart(line, range.last_field) + range.last_byte, end);
  } else if (range.last_field != 0) {
    end = FieldEnd(line, range.last_field);
  }
  if (std::max(range.first_field, range.last_field) <= count) end = std::min(end, KeySize(line));
  return start < end ? line.substr(start, end - start) : "";
}

void KeyFields::AppendRank(std::string_view line, std::string& out) const {
  for (const FieldRange& range : sort_by) {
    const size_t start = out.size();
    (range.numeric ? AppendDecimal : AppendText)(Cut(line, range), out);
    if (range.reverse) Invert(out, start);
  }
}

uint32_t KeyFields::Partition(std::string_view line) const {
  if (partitions == 1) return 0;
  uint64_t hash = partition_by.empty() ? HashBytes(line.substr(0, KeySize(line))) : 0;
  for (const FieldRange& range : partition_by) hash = HashBytes(Cut(line, range), hash);
  return hash % partitions;
}

}  // namespace quern
