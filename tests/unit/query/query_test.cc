// The coordinator's recoveries, which a correct worker seldom calls for.
#include "query/query.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>

#include "ingest/import.h"

namespace quern {
namespace {

using testing::ElementsAre;

using Answer = std::function<Reply(const QuerySpec&, const Task&)>;

// One stage of three tasks.
class FakeSession : public Session {
 public:
  FakeSession(Answer answer, bool needs_probe)
      : answer_(std::move(answer)), needs_probe_(needs_probe) {}

  Reply Prepare(const QuerySpec& spec) override {
    spec_ = spec;
    return {.logs = {"top"}, .stages = {{"stage", needs_probe_}}, .split_rows = {1, 1, 1}};
  }
  void Run(std::span<const TaskOrder> orders, const std::function<bool(Reply)>& take) override {
    for (const TaskOrder& order : orders) {
      if (!take(answer_(spec_, order.task))) return;
    }
  }
  Reply Explain(const std::string& verdicts) override { return {.explanation = verdicts}; }

 private:
  const Answer answer_;
  const bool needs_probe_;
  QuerySpec spec_;
};

Reply Success(const Task& task) {
  return {.logs = {fmt::format("log {}", task.index)},
          .blocks = {{fmt::format("{0}.1\n{0}.2\n", task.index), 2}}};
}

Reply Thrown(const std::string& text) {
  return {.failure = Failure{ErrorCode::kScript, text}, .logs = {text + " log"}};
}

class CoordinatorTest : public testing::Test, public Executor {
 protected:
  void SetUp() override { Import(LocalFileSystem(), store_, {}, {}); }
  void TearDown() override { std::filesystem::remove_all(store_); }

  std::unique_ptr<Session> Open(std::function<void()> /*heartbeat*/) override {
    return std::make_unique<FakeSession>(answer_, needs_probe_);
  }

  // Returns the error, if any.
  std::string RunWith(Answer answer) {
    answer_ = std::move(answer);
    try {
      Query(*this, {.store = store_}, {},
            {.output = [this](const std::string& lines) { output_ += lines; },
             .log = [this](std::string_view entry) { logs_.emplace_back(entry); }})
          .Run();
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  }

  const std::string store_ = fmt::format("{}/quern-coordinator-{}", testing::TempDir(), getpid());
  Answer answer_;
  bool needs_probe_ = false;
  std::string output_;
  std::vector<std::string> logs_;
};

TEST_F(CoordinatorTest, ReportsTheLiteralFailureWithItsLogs) {
  EXPECT_EQ(RunWith([](const QuerySpec&, const Task& task) {
              return task.index == 0 ? Success(task) : Thrown(task.literal ? "literal" : "fast");
            }),
            "literal");
  EXPECT_EQ(output_, "0.1\n0.2\n");
  EXPECT_THAT(logs_, ElementsAre("top", "log 0", "literal log"));
}

TEST_F(CoordinatorTest, StartsAgainUnoptimisedAndRepeatsNothing) {
  EXPECT_EQ(RunWith([](const QuerySpec& spec, const Task& task) {
              return spec.optimize && !task.literal && task.index == 2 ? Thrown("fast")
                                                                       : Success(task);
            }),
            "");
  EXPECT_EQ(output_, "0.1\n0.2\n1.1\n1.2\n2.1\n2.2\n");
  EXPECT_THAT(logs_, ElementsAre("top", "log 0", "log 1", "log 2"));
}

TEST_F(CoordinatorTest, SuppliesMissedPropertiesThreeTimesAndThenAll) {
  std::vector<size_t> supplied;
  RunWith([&](const QuerySpec& spec, const Task& task) {
    if (spec.all_properties || task.index == 0) return Success(task);
    supplied.push_back(spec.more_properties.size());
    return Reply{.failure = Failure{.missed_properties = {"another"}}};
  });
  EXPECT_THAT(supplied, ElementsAre(0, 1, 2, 3));
  EXPECT_EQ(output_, "0.1\n0.2\n1.1\n1.2\n2.1\n2.2\n");
}

TEST_F(CoordinatorTest, TheFirstConclusiveProbeDecides) {
  needs_probe_ = true;
  std::vector<std::string> seen;
  RunWith([&](const QuerySpec&, const Task& task) {
    seen.push_back(task.probe ? "probe" : task.verdicts);
    Reply reply = Success(task);
    if (task.probe && task.index > 0) reply.verdicts = std::to_string(task.index);
    return reply;
  });
  EXPECT_THAT(seen, ElementsAre("probe", "probe", "1", "1", "1"));
  EXPECT_THAT(logs_, ElementsAre("top", "log 0", "log 1", "log 2"));
}

}  // namespace
}  // namespace quern
