#include "ingest/pull.h"

#include <algorithm>
#include <chrono>
#include <map>

#include "base/datetime.h"
#include "base/error.h"
#include "base/json.h"
#include "base/process.h"
#include "base/units.h"
#include "base/unnamed_file.h"
#include "ingest/privacy.h"
#include "store/small_file.h"
#include "store/version.h"

namespace quern {
namespace {

int64_t WholeNumber(const Value& value) {
  return value.is(Value::Kind::kNumber) ? static_cast<int64_t>(value.number()) : 0;
}

std::string TextOrNothing(const Value& value) {
  return value.is(Value::Kind::kString) ? value.text() : "";
}

// What earlier pulls of one project have done.
struct PullState {
  static PullState Parse(std::string_view json);
  std::string Json() const;

  std::map<int64_t, int64_t> days;  // When each was last downloaded.
  // Of a pull that did not finish: when it began, and the next page of profiles.
  int64_t began = 0;
  std::string session;
  int64_t page = 0;
};

PullState PullState::Parse(std::string_view json) {
  const Value all = ParseJson(json);
  PullState state = {.began = WholeNumber(all.Member("began")),
                     .session = TextOrNothing(all.Member("session")),
                     .page = WholeNumber(all.Member("page"))};
  if (const Value days = all.Member("days"); days.is(Value::Kind::kObject)) {
    for (const auto& [date, time] : days.fields()) {
      if (const auto day = ParseDate(date)) state.days[*day] = WholeNumber(time);
    }
  }
  return state;
}

std::string PullState::Json() const {
  const auto number = [](int64_t value) { return Value::Number(static_cast<double>(value)); };
  Value::Object dates;
  for (const auto& [day, time] : days) dates.emplace_back(FormatDate(day), number(time));
  return ToJson(Value::MakeObject({{"began", number(began)},
                                   {"session", Value::String(session)},
                                   {"page", number(page)},
                                   {"days", Value::MakeObject(std::move(dates))}}));
}

class Puller {
 public:
  Puller(const StoreDirectory& directory, const PullOptions& options, ImportOptions import,
         const PullListener& listener)
      : directory_(directory),
        fs_(directory.fs()),
        options_(options),
        import_(std::move(import)),
        listener_(listener),
        state_path_(fmt::format("{}/pull-{}.json", directory.path(), options.account.project)),
        api_(options.account, fs_, download_.path(), listener) {}

  ImportSummary Run() && {
    if (!options_.no_events && !options_.from && !fs_.Status(state_path_)) ThrowNoStart();
    fs_.MakeDirectory(directory_.path());
    const std::string lock_path = directory_.path() + "/pull.lock";
    fs_.Create(lock_path);
    const std::unique_ptr<FileLock> lock = fs_.Lock(lock_path, LockMode::kExclusiveIfFree);
    if (!lock) throw Error(ErrorCode::kIo, "another pull is writing to {}", directory_.path());
    Resume();
    if (!options_.no_events) PullEvents();
    if (!options_.no_profiles) PullProfiles();
    state_.began = 0;
    Save();
    return std::move(summary_);
  }

 private:
  [[noreturn]] static void ThrowNoStart() {
    throw Error(ErrorCode::kUsage, "name the first day to download, as in --from 2024-01-01");
  }

  void Resume() {
    if (fs_.Status(state_path_)) state_ = PullState::Parse(fs_.Map(state_path_)->bytes());
    if (state_.began == 0) state_.began = CurrentTime();
    PrivacyRules(fs_, directory_.path()).Apply(import_);
  }

  void Save() const { ReplaceFile(fs_, state_path_, state_.Json() + '\n'); }

  void Store(const std::string& what) {
    import_.input_name = what;
    const ImportSummary added = Import(fs_, directory_.path(), {download_.path()}, import_);
    listener_.say(fmt::format("{}: {}", what, Counted(added.rows, "row")));
    summary_.Add(added);
  }

  bool IsDue(int64_t day, int64_t last) const {
    const auto found = state_.days.find(day);
    if (found == state_.days.end()) return true;
    // What an unfinished pull got is fresh enough, unless that was long ago.
    if (found->second >= state_.began && found->second > CurrentTime() - kDayMs / 2) return false;
    const int64_t settled = day + int64_t{options_.late_days} * kDayMs;
    return settled > last || found->second < settled + kDayMs;
  }

  void PullEvents() {
    if (!options_.from && state_.days.empty()) ThrowNoStart();
    const int64_t first = options_.from ? *options_.from : state_.days.begin()->first;
    const int64_t last = options_.to.value_or(CurrentTime() / kDayMs * kDayMs);
    if (first > last) throw Error(ErrorCode::kUsage, "the first day is after the last");
    for (int64_t day = first; day <= last; day += kDayMs) {
      if (!IsDue(day, last)) continue;
      const int64_t asked = CurrentTime();
      if (!api_.DownloadDay(FormatDate(day))) return;
      Store(FormatDate(day));
      state_.days[day] = asked;
      Save();
    }
  }

  void PullProfiles() {
    for (int restarts = 0;;) {
      if (!api_.DownloadProfiles(state_.session, state_.page)) {
        if (++restarts > 1)
          throw Error(ErrorCode::kIo, "Mixpanel keeps refusing later pages of profiles");
        listener_.say("Mixpanel no longer has that list of profiles, so it starts again.");
        state_.session.clear();
        state_.page = 0;
        continue;
      }
      const Value page = ParseJson(fs_.Map(download_.path())->bytes());
      Store(fmt::format("Profiles, page {}", state_.page + 1));
      const Value results = page.Member("results");
      const int64_t count = results.is(Value::Kind::kArray) ? std::ssize(results.items()) : 0;
      if (const std::string session = TextOrNothing(page.Member("session_id")); !session.empty()) {
        state_.session = session;
      }
      const bool more =
          count > 0 && count >= WholeNumber(page.Member("page_size")) && !state_.session.empty();
      state_.page = more ? state_.page + 1 : 0;
      if (!more) return state_.session.clear();
      Save();
    }
  }

  const StoreDirectory& directory_;
  FileSystem& fs_;
  const PullOptions& options_;
  ImportOptions import_;
  const PullListener& listener_;
  const std::string state_path_;
  const UnnamedFile download_{TemporaryFolder()};  // It has what --drop and --hash are to hide.
  MixpanelApi api_;
  PullState state_;
  ImportSummary summary_;
};

}  // namespace

ImportSummary Pull(FileSystem& fs, const std::string& directory, const PullOptions& options,
                   ImportOptions import, const PullListener& listener) {
  const std::string& project = options.account.project;
  if (project.empty() || project.find_first_not_of("0123456789") != std::string::npos) {
    throw Error(ErrorCode::kUsage,
                "give the project's id, which is a number, with --project or $MIXPANEL_PROJECT_ID");
  }
  return Puller({fs, directory}, options, std::move(import), listener).Run();
}

}  // namespace quern
