#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "stream/line_merger.h"

namespace quern {
namespace {

// Few letters and a shared start make for equal lines, equal keys and long ties.
std::vector<std::string> RandomLines(size_t count) {
  std::mt19937 random(count);
  constexpr std::string_view kLetters("\0\1\ta\xFF", 5);
  std::vector<std::string> lines(count);
  for (std::string& line : lines) {
    line.assign(random() % 50 == 0 ? 600 : random() % 3 * 7, 'x');
    for (size_t more = random() % 6; more > 0; --more) line += kLetters[random() % kLetters.size()];
  }
  return lines;
}

std::string Joined(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text.append(line) += '\n';
  return text;
}

// The smallest memory makes far more runs than can be merged at once.
TEST(LineSort, OrdersByKeyAndThenByLineInAnyMemory) {
  for (const uint64_t memory : {500, 20'000, 10'000'000}) {
    std::vector<std::string> lines = RandomLines(5000 + (memory % 7));
    LineMerger merger(memory, std::filesystem::temp_directory_path());
    LineSorter sorter({}, memory, [&](const LinePage& page) { merger.AddPage(page); });
    sorter.Add(Joined(lines));
    sorter.Flush();
    std::string sorted;
    merger.Merge([&](std::string_view some) { return !sorted.append(some).empty(); });

    std::ranges::sort(lines, {}, [](std::string_view line) {
      return std::pair(line.substr(0, line.find('\t')), line);
    });
    EXPECT_TRUE(sorted == Joined(lines)) << "with a memory of " << memory;
  }
}

}  // namespace
}  // namespace quern
