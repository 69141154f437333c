#include "stream/command_report.h"

#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/display.h"
#include "formats/text_reader.h"

namespace quern {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kHeldBytes = 64 << 10;
constexpr size_t kTailBytes = 2 << 10;
constexpr int kTailLines = 20;

}  // namespace

void CommandReport::Add(std::string_view lines) {
  while (!lines.empty()) {
    const std::string_view line = lines.substr(0, lines.find('\n') + 1);
    lines.remove_prefix(line.size());
    std::string_view rest = line;
    if (absl::ConsumePrefix(&rest, "reporter:counter:") && Count(Trim(rest))) continue;
    if (held_.empty()) held_since_ = Clock::now();
    if (absl::ConsumePrefix(&rest, "reporter:status:")) {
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
  int64_t amount = 0;
  if (!absl::SimpleAtoi(text.substr(name.size() + 1), &amount)) return false;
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
