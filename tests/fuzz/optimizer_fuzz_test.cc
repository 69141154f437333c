// Runs random scripts on awkward data with and without the optimiser, and compares all they do.
//
// QUERN_FUZZ_SECONDS makes it run for that long, and QUERN_FUZZ_SEED picks the first seed.
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>

#include "base/file_system.h"
#include "fuzz/grammar.h"
#include "ingest/import.h"
#include "query/query.h"
#include "query/worker_pool.h"

namespace quern {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr uint32_t kScriptsPerStore = 100;
constexpr uint32_t kQuickScripts = 300;
constexpr int kMostFindings = 5;

// What --explain says of each fast path.
constexpr auto kPaths = std::to_array<std::string_view>(
    {"filter: tabulated", "key: tabulated", "guard: tabulated", "map: projected",
     "reducer: columns", "tabulated part", "time/", "[?]", "filter: in the scan",
     "guard: in the scan", "map: columns", "skipping events", "; compiled", "filter: compiled",
     "map: compiled"});

struct Outcome {
  std::string output;
  std::string error;
  std::string logs;
  bool optimized = false;
};

uint32_t Setting(const char* name) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return text == nullptr ? 0 : std::stoul(text);
}

// Empty if they are equal.
std::string Difference(std::string_view actual, std::string_view expected) {
  if (actual == expected) return "";
  constexpr size_t kContext = 60;
  const size_t at = std::ranges::mismatch(actual, expected).in1 - actual.begin();
  const size_t start = at - std::min(at, kContext);
  return fmt::format("optimised: {}, literal: {}", actual.substr(start, 2 * kContext),
                     expected.substr(start, 2 * kContext));
}

class OptimizerFuzz : public testing::Test {
 protected:
  void SetUp() override { fs::create_directories(folder_); }
  void TearDown() override { fs::remove_all(folder_); }

  void MakeStore(uint32_t seed) {
    std::mt19937 random(seed);
    const std::string flavor = seed % 2 == 0 ? "tame" : "awkward";
    store_ = folder_ / ("store" + std::to_string(seed));
    for (const auto& [rule, count] : {std::pair("event", 60), std::pair("profile", 6)}) {
      std::ofstream file(folder_ / "input");
      for (int i = 0; i < count; ++i) file << data_.Generate(rule, flavor, random) << '\n';
      file.close();
      Import(LocalFileSystem(), store_, {folder_ / "input"}, {});
    }
  }

  QuerySpec MakeQuery(uint32_t seed) const {
    constexpr auto kFlavors = std::to_array({"events", "events", "events", "join", "people"});
    std::mt19937 random(seed);
    const bool tiny = random() % 3 == 0;
    const std::string flavor = kFlavors.at(random() % kFlavors.size());
    return {.script = (seed % 3 == 0 ? routines_ : scripts_).Generate("script", flavor, random),
            .script_name = "fuzz.js",
            .params = data_.Generate("params", "", random),
            .now = 1'710'000'000'000,
            .store = store_,
            .batch_rows = tiny ? 7U : 0U,
            .split_rows = tiny ? 20U : 0U};
  }

  Outcome Run(QuerySpec spec, bool optimize) {
    Outcome outcome;
    spec.optimize = optimize;
    try {
      Query query(pool_, std::move(spec), {.time = std::chrono::seconds(20)},
                  {.output = [&](const std::string& lines) { outcome.output += lines; },
                   .log = [&](std::string_view entry) { (outcome.logs += entry) += '\n'; }});
      query.Run();
      outcome.optimized = query.stats().optimized;
    } catch (const Error& error) {
      // A record that has crossed a shuffle is shown with only the fields that the script reads.
      const std::string text = error.what();
      outcome = {.error = text.substr(0, text.find("while processing")), .logs = outcome.logs};
    }
    return outcome;
  }

  void Check(const QuerySpec& spec) {
    const Outcome expected = Run(spec, false);
    const Outcome actual = Run(spec, true);
    ASSERT_EQ(expected.error.find("SyntaxError"), std::string::npos) << expected.error;
    ASSERT_EQ(expected.error.find("time limit"), std::string::npos);
    ASSERT_EQ(actual.error, expected.error);
    ASSERT_EQ(Difference(actual.output, expected.output), "");
    ASSERT_EQ(Difference(actual.logs, expected.logs), "");
    ++counts_[expected.error.empty() ? "results" : "errors"];
    if (!expected.error.empty()) return;
    const std::string plan = Query(pool_, spec, {}, {}).Explain();
    for (const std::string_view path : kPaths)
      counts_[path] += plan.find(path) != plan.npos ? 1 : 0;
    // The engine starts again if records with guessed properties have to be copied.
    EXPECT_TRUE(actual.optimized || plan.find("[?]") != plan.npos) << "it fell back from\n" << plan;
  }

  const fs::path folder_ = fs::temp_directory_path() / ("quern-fuzz-" + std::to_string(getpid()));
  const Grammar scripts_{QUERN_SOURCE_DIR "/tests/fuzz/scripts.grammar"};
  const Grammar routines_{QUERN_SOURCE_DIR "/tests/fuzz/routines.grammar"};
  const Grammar data_{QUERN_SOURCE_DIR "/tests/fuzz/data.grammar"};
  WorkerPool pool_{{.width = 1, .keep_warm = true}};
  std::string store_;
  std::map<std::string_view, int> counts_;
};

TEST_F(OptimizerFuzz, AgreesWithTheLiteralRun) {
  const uint32_t first = Setting("QUERN_FUZZ_SEED");
  const auto deadline = Clock::now() + std::chrono::seconds(Setting("QUERN_FUZZ_SECONDS"));
  const testing::TestResult& test =
      *testing::UnitTest::GetInstance()->current_test_info()->result();
  uint32_t seed = first;
  for (; seed < first + kQuickScripts || Clock::now() < deadline; ++seed) {
    if (seed == first || seed % kScriptsPerStore == 0) MakeStore(seed / kScriptsPerStore);
    const QuerySpec spec = MakeQuery(seed);
    SCOPED_TRACE(fmt::format("seed {}, params {}\n{}", seed, spec.params, spec.script));
    Check(spec);
    ASSERT_LT(test.total_part_count(), kMostFindings);
  }
  // An optimiser that always fell back would pass all of the above.
  for (const std::string_view path : kPaths) EXPECT_GT(counts_[path], 0) << path;
  std::cout << "Seeds " << first << " to " << seed - 1 << ":\n";
  for (const auto& [what, count] : counts_) std::cout << "  " << count << " " << what << "\n";
}

}  // namespace
}  // namespace quern
