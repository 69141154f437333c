// Makes a test of each query file. README.md describes them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "base/json.h"
#include "formats/result_writer.h"
#include "query/query.h"
#include "query/query_file.h"
#include "query/worker_pool.h"

namespace quern {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

struct Mode {
  bool optimize;
  bool tiny;
  bool several_workers;
  bool spill = false;
};

constexpr std::array<Mode, 6> kModes = {{{false, false, false},
                                         {false, true, true},
                                         {true, false, true},
                                         {true, true, false},
                                         {true, true, true},
                                         {true, true, true, true}}};

struct Outcome {
  std::string json;
  std::string error;
  std::vector<std::string> logs;
  std::vector<std::string> counters;
};

bool Matches(const Value& a, const Value& b) {
  if (a.kind() != b.kind()) return false;
  switch (a.kind()) {
    case Value::Kind::kNumber: {
      const bool whole =
          a.number() == std::trunc(a.number()) && b.number() == std::trunc(b.number());
      return std::abs(a.number() - b.number()) <= (whole ? 0 : 5e-12 * std::abs(b.number()));
    }
    case Value::Kind::kArray:
      return std::ranges::equal(a.items(), b.items(), Matches);
    case Value::Kind::kObject:
      return std::ranges::equal(a.fields(), b.fields(), [](const auto& x, const auto& y) {
        return x.first == y.first && Matches(x.second, y.second);
      });
    default:
      return a == b;
  }
}

Executor& Pool(const Mode& mode) {
  static WorkerPool one({.width = 1, .keep_warm = true});
  static WorkerPool several({.width = 3, .keep_warm = true});
  return mode.several_workers ? several : one;
}

QuerySpec SpecFor(QuerySpec spec, const Mode& mode) {
  spec.optimize = mode.optimize;
  spec.always_spill = mode.spill;
  if (mode.tiny) std::tie(spec.batch_rows, spec.split_rows, spec.page_rows) = std::tuple(2, 3, 2);
  return spec;
}

Outcome RunQuery(const QuerySpec& spec, const Mode& mode) {
  Outcome outcome;
  const auto writer =
      MakeResultWriter(ResultFormat::kJson, [&](std::string_view json) { outcome.json += json; });
  const auto log = [&](std::string_view entry) {
    std::istringstream lines{std::string(entry) + "\n"};
    for (std::string line; std::getline(lines, line);) outcome.logs.push_back(line);
  };
  try {
    Query query(
        Pool(mode), SpecFor(spec, mode), {.time = std::chrono::seconds(30)},
        {.output = [&](std::string lines) { writer->Write(std::move(lines)); }, .log = log});
    query.Run();
    writer->Finish();
    for (const auto& [name, total] : query.stats().counters) {
      outcome.counters.push_back(fmt::format("{}: {}", name, total));
    }
  } catch (const Error& error) {
    outcome.error = error.what();
  }
  return outcome;
}

void CheckResult(const ExpectedLines& result, const Outcome& outcome) {
  ASSERT_EQ(outcome.error, "");
  std::string text;
  for (const std::string& line : result.lines) text += line + "\n";
  const Value::Array expected = ParseJson(text).items();
  const Value::Array actual = ParseJson(outcome.json).items();
  EXPECT_TRUE(result.ordered ? std::ranges::equal(actual, expected, Matches)
                             : std::ranges::is_permutation(actual, expected, Matches))
      << "expected " << ToJson(ParseJson(text)) << "\n     got " << outcome.json;
}

void CheckOutcome(const QueryCase& query, const Outcome& outcome) {
  if (query.result) CheckResult(*query.result, outcome);
  for (const std::string& part : query.error) EXPECT_THAT(outcome.error, HasSubstr(part));
  if (!query.counters.empty()) {
    EXPECT_EQ(outcome.counters, query.counters);
  }
  if (query.logs && query.logs->ordered) {
    EXPECT_EQ(outcome.logs, query.logs->lines);
  } else if (query.logs) {
    EXPECT_THAT(outcome.logs, testing::UnorderedElementsAreArray(query.logs->lines));
  }
}

void CheckQuery(const QueryCase& query) {
  std::vector<std::string> results;
  for (const Mode& mode : kModes) {
    SCOPED_TRACE(fmt::format("optimised: {}, tiny batches: {}, several workers: {}, spill: {}",
                             mode.optimize, mode.tiny, mode.several_workers, mode.spill));
    const testing::TestResult& test =
        *testing::UnitTest::GetInstance()->current_test_info()->result();
    const int failures = test.total_part_count();
    const Outcome outcome = RunQuery(query.spec, mode);
    CheckOutcome(query, outcome);
    if (mode.optimize && !query.plan.empty()) {
      const std::string plan = Query(Pool(mode), SpecFor(query.spec, mode), {}, {}).Explain();
      for (const std::string& part : query.plan) EXPECT_THAT(plan, HasSubstr(part));
    }
    if (test.total_part_count() > failures) return;  // The other modes would mostly repeat it.
    results.push_back(outcome.json);
  }
  EXPECT_EQ(results[3], results[4]) << "the result depends on the number of workers";
}

class QueryFileTest : public testing::Test {
 public:
  explicit QueryFileTest(std::string path) : path_(std::move(path)) {}

 private:
  // Workers stay in the folder that they were started in, so every test uses the same one.
  void SetUp() override {
    fs::create_directories(folder_);
    fs::current_path(folder_);
  }
  void TearDown() override {
    fs::current_path(home_);
    for (const auto& entry : fs::directory_iterator(folder_)) fs::remove_all(entry);
    static const int kRemoved = std::atexit([] { rmdir(Folder().c_str()); });
    std::ignore = kRemoved;
  }
  static fs::path Folder() {
    return fs::temp_directory_path() / fmt::format("quern-query-{}", getpid());
  }

  void TestBody() override {
    std::vector<QueryCase> cases = ReadQueryFile(path_);
    if (cases[0].imports.empty()) Import(LocalFileSystem(), folder_ / "store", {}, {});
    for (QueryCase& query : cases) {
      const testing::ScopedTrace trace(path_.c_str(), query.line, "this query");
      query.spec.store = folder_ / "store";
      for (const ImportStep& step : query.imports) {
        std::ofstream(folder_ / "input") << step.text;
        Import(LocalFileSystem(), query.spec.store, {folder_ / "input"}, step.options);
      }
      for (const auto& [name, text] : query.files) {
        fs::create_directories((folder_ / name).parent_path());
        std::ofstream(folder_ / name) << text;
      }
      CheckQuery(query);
    }
  }

  const std::string path_;
  const fs::path home_ = fs::current_path();
  const fs::path folder_ = Folder();
};

bool RegisterQueryFiles() {
  const fs::path root = QUERN_SOURCE_DIR "/tests/query";
  std::vector<fs::path> paths(fs::recursive_directory_iterator(root), {});
  std::ranges::sort(paths);
  for (const fs::path& path : paths) {
    if (path.extension() != ".test") continue;
    const std::string name = path.lexically_relative(root).replace_extension();
    testing::RegisterTest("QueryFile", name.c_str(), nullptr, nullptr, path.c_str(), 1,
                          [path]() -> testing::Test* { return new QueryFileTest(path); });
  }
  return true;
}

const bool kRegistered = RegisterQueryFiles();

}  // namespace
}  // namespace quern
