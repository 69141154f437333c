// quern-fuzz [SECONDS [SEED [TARGET]]] shares the time among the targets. The input of a finding is
// left in ./fuzz-input.
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstring>
#include <random>

#include "base/error.h"
#include "base/file_system.h"
#include "fuzz/parsers/targets.h"

namespace quern {
namespace {

constexpr unsigned kHangSeconds = 20;
constexpr auto kTokens = std::to_array<std::string_view>({"\"",
                                                          "\\",
                                                          "{",
                                                          "}",
                                                          "[",
                                                          "]",
                                                          "(",
                                                          ")",
                                                          ",",
                                                          ";",
                                                          "\t",
                                                          "\n",
                                                          "\r",
                                                          " ",
                                                          ":",
                                                          "null",
                                                          "true",
                                                          "-",
                                                          ".",
                                                          "0",
                                                          "1e999",
                                                          "99999999999999999999",
                                                          "\\ud800",
                                                          "\\u0000",
                                                          "\xC3",
                                                          "\xEF\xBB\xBF",
                                                          "\xFF\xFE",
                                                          "{}",
                                                          "[]",
                                                          "\"\"",
                                                          "\u00D7 ",
                                                          "13/01/24",
                                                          "9999-12-31T23:59:59-23:00"});
constexpr auto kNumbers =
    std::to_array<uint32_t>({0, 1, 2, 4, 5, 8, 16, 0x7FFF'FFFF, 0xFFFF'FFFE, 0xFFFF'FFFF});

class Mutator {
 public:
  explicit Mutator(uint64_t seed) : random_(seed) {}

  std::string Mutate(const FuzzTarget& target) {
    std::string text = Pick(target.seeds);
    for (size_t steps = 1 + Below(3) * Below(3); steps > 0 && text.size() > 4; --steps) {
      target.binary ? Overwrite(text) : Edit(text, Pick(target.seeds));
    }
    return text;
  }

 private:
  size_t Below(size_t limit) { return random_() % limit; }
  template <typename List>
  const typename List::value_type& Pick(const List& list) {
    return list[Below(list.size())];
  }

  void Overwrite(std::string& bytes) {
    const size_t at = Below(bytes.size() - 3);
    const size_t how = Below(4);
    if (how == 0) std::memcpy(&bytes[at], &Pick(kNumbers), sizeof(uint32_t));
    if (how == 1) bytes[at] = static_cast<char>(bytes[at] ^ 1 << Below(8));
    if (how == 2) bytes[at] = static_cast<char>(bytes[at] + Below(5) - 2);
    if (how == 3) bytes[at] = static_cast<char>(random_());
  }

  void Edit(std::string& text, const std::string& other) {
    const size_t at = Below(text.size());
    const size_t how = Below(8);
    // Up to the next comma is often a whole value.
    const size_t length = Below(2) == 0 ? Below(8) : text.find_first_of(",}\n", at) - at;
    if (how <= 2) text.replace(at, length, Pick(kTokens));
    if (how == 3) text.replace(at, length, other.substr(Below(other.size()), Below(80)));
    if (how == 4) text.erase(at, Below(8) == 0 ? text.size() : length);
    if (how == 5) Overwrite(text);
    if (how == 6) text += other;
    if (how != 7) return;
    const std::string part = text.substr(at, 1 + Below(6));
    for (size_t copies = Below(4) == 0 ? Below(3000) : 1; copies > 0; --copies)
      text.insert(at, part);
  }

  std::mt19937_64 random_;
};

void Fuzz(const FuzzTarget& target, std::chrono::duration<double> time, uint64_t seed) {
  Mutator mutator(seed);
  uint64_t runs = 0;
  uint64_t refused = 0;
  for (const auto end = std::chrono::steady_clock::now() + time;
       std::chrono::steady_clock::now() < end; ++runs) {
    const std::string input = mutator.Mutate(target);
    LocalFileSystem().Create("fuzz-input")->Append(input);
    alarm(kHangSeconds);
    try {
      target.run(input);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kInternal) throw;
      ++refused;
    } catch (const std::out_of_range&) {
      if (!target.binary) throw;
      ++refused;  // A checked index, in data that no user writes.
    }
  }
  LocalFileSystem().Remove("fuzz-input");
  fmt::print(stderr, "{}: {} inputs, {} refused\n", target.name, runs, refused);
}

}  // namespace
}  // namespace quern

int main(int argc, char** argv) {
  const std::chrono::duration<double> time(argc > 1 ? std::stod(argv[1]) : 60);
  const uint64_t seed = argc > 2 ? std::stoull(argv[2]) : std::random_device()();
  fmt::print(stderr, "Seed {}\n", seed);
  std::vector<quern::FuzzTarget> targets = quern::FuzzTargets();
  std::erase_if(targets, [&](const auto& target) { return argc > 3 && target.name != argv[3]; });
  for (const quern::FuzzTarget& target : targets) quern::Fuzz(target, time / targets.size(), seed);
}
