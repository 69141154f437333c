#include "stream/command_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/display.h"

namespace quern {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kHeldBytes = 64 << 10;
constexpr size_t kTailBytes = 2 << 10;
constexpr int kTailLines = 20;

bool EatPrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view Trim(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

}  // namespace

void CommandReport::Add(std::string_view lines) {
  while (!lines.empty()) {
    const std::string_view line = lines.substr(0, lines.find('\n') + 1);
    lines.remove_prefix(line.size());
    std::string_view rest = line;
    if (EatPrefix(rest, "reporter:counter:") && Count(Trim(rest))) continue;
    if (held_.empty()) held_since_ = Clock::now();
    if (EatPrefix(rest, "reporter:status:")) {
      held_ += fmt::format("Status of {}: {}\n", role_, Trim(rest));
    } else {
      held_ += line;
      tail_ += line;
    }
  }
  if (tail_.size() > 2 * kTailBytes) tail_.erase(0, tail_.size() - kTailBytes);
}

// GROUP,NAME,AMOUNT
bool CommandReport::Count(std::string_view text) {
  if (std::ranges::count(text, ',') != 2) return false;
  std::string name(text.substr(0, text.rfind(',')));
  std::string_view digits = Trim(text.substr(name.size() + 1));
  EatPrefix(digits, "+");
  int64_t amount = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), amount);
  if (error != std::errc() || end != digits.end()) return false;
  name[name.find(',')] = '.';
  environment_.counters[name] += static_cast<double>(amount);
  return true;
}

void CommandReport::PrintIfDue() {
  if (held_.size() > kHeldBytes || (!held_.empty() && Clock::now() >= held_since_ + kHold)) Print();
}

void CommandReport::Print() {
  fmt::print(stderr, "{}", EscapeControls(std::exchange(held_, {}), "\n\t"));
}

std::string_view CommandReport::Tail() const {
  size_t start = tail_.size();
  for (int line = 0; line <= kTailLines && start != std::string::npos; ++line) {
    start = start == 0 ? std::string::npos : tail_.rfind('\n', start - 1);
  }
  return Trim(std::string_view(tail_).substr(start + 1));
}

}  // namespace quern
