#include "server/jobs.h"

#include <algorithm>

#include "base/datetime.h"
#include "base/display.h"
#include "server/http.h"

namespace quern {
namespace {

constexpr size_t kKeptJobs = 100;
constexpr size_t kKeptText = 64 << 10;

std::string_view Start(std::string_view text, size_t most = kKeptText) {
  return text.substr(0, CharacterStart(text, most));
}

}  // namespace

Job::Job(std::string id, std::string_view source, std::string_view script)
    : id_(std::move(id)), source_(source), script_(Start(script)), started_(CurrentTime()) {}

bool Job::ended() const {
  const std::scoped_lock lock(mutex_);
  return end_.has_value();
}

void Job::ThrowIfCancelled() const {
  if (cancelled_) throw Error(ErrorCode::kCancelled, "the query was cancelled from the console");
}

void Job::Update(const QueryProgress& progress, const QueryStats& stats) {
  const std::scoped_lock lock(mutex_);
  if (end_) return;
  state_ = "running";
  progress_ = progress;
  stats_ = stats;
}

void Job::End(const std::exception* failure) {
  const std::scoped_lock lock(mutex_);
  if (end_) return;
  end_ = Clock::now();
  const auto* const error = dynamic_cast<const Error*>(failure);
  const bool cancelled = error != nullptr && error->code() == ErrorCode::kCancelled;
  state_ = failure == nullptr ? "done" : (cancelled ? "cancelled" : "failed");
  if (failure != nullptr && !cancelled) error_ = Value::String(Start(failure->what()));
}

Value Job::ToValue(bool with_stats) const {
  const std::scoped_lock lock(mutex_);
  const std::chrono::duration<double> taken = end_.value_or(Clock::now()) - start_;
  return Value::MakeObject(
      {{"id", Value::String(id_)},
       {"source", Value::String(source_)},
       {"script", Value::String(script_)},
       {"state", Value::String(state_)},
       {"started", Value::Number(started_)},
       {"seconds", Value::Number(taken.count())},
       {"error", error_},
       {"progress", Value::MakeObject({{"label", Value::String(progress_.label)},
                                       {"done", Value::Number(progress_.done)},
                                       {"total", Value::Number(progress_.total)}})},
       {"stats", with_stats ? stats_.ToValue() : Value()}});
}

std::shared_ptr<Job> Jobs::Add(std::string_view id, std::string_view source,
                               std::string_view script) {
  const std::scoped_lock lock(mutex_);
  if (jobs_.size() >= kKeptJobs) {
    const auto oldest = std::ranges::find_if(jobs_, &Job::ended);
    if (oldest != jobs_.end()) jobs_.erase(oldest);
  }
  return jobs_.emplace_back(std::make_shared<Job>(
      id.empty() ? std::to_string(++count_) : std::string(Start(id, 32)), source, script));
}

std::shared_ptr<Job> Jobs::Find(std::string_view id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(jobs_, id, &Job::id);
  if (found == jobs_.end()) throw HttpError(404, "There is no such job");
  return *found;
}

Value Jobs::List() const {
  const std::scoped_lock lock(mutex_);
  Value::Array list;
  for (const auto& job : jobs_) list.push_back(job->ToValue(/*with_stats=*/false));
  std::ranges::reverse(list);
  return Value::MakeArray(std::move(list));
}

}  // namespace quern
