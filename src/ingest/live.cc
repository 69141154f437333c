#include "ingest/live.h"

#include <condition_variable>
#include <limits>
#include <mutex>

#include "ingest/background_compaction.h"
#include "ingest/forgotten.h"
#include "ingest/live_records.h"
#include "ingest/load.h"
#include "ingest/privacy.h"

namespace quern {
namespace {

// Requests are parsed on their callers' threads. Whichever caller finds no commit under way then
// commits for all who are waiting.
class GroupWriter final : public LiveWriter {
 public:
  GroupWriter(const StoreDirectory& directory, LiveOptions options)
      : writer_(directory), zone_(OpenStore(options.timezone)), hash_key_(options.hash_key) {
    std::ignore = Scrubbing();
    if (options.compact) compaction_.emplace(directory, std::move(options.on_compaction_error));
  }

  // With the log empty, damage to the last write cannot be taken for a write that was cut short.
  ~GroupWriter() override {
    compaction_.reset();
    try {
      if (!writer_.directory().CurrentGeneration()) return;
      Transaction transaction(writer_, Transaction::Kind::kManifest);
      transaction.EndLog();
      transaction.Commit();
    } catch (const Error&) {
      return;  // The log serves as well.
    }
  }

  WriteResult WriteEvents(std::string_view json, const WriteRules& rules) override {
    ImportOptions options = Scrubbing();
    options.forgotten = std::make_shared<ForgottenUsers>(writer_.directory());
    RowCollector rows(options);
    WriteResult result = ReadLiveEvents(json, rules, rows);
    Submit({.batches = std::move(rows).Finish(spill_)});
    return result;
  }

  WriteResult UpdateProfiles(std::string_view json, const WriteRules& rules) override {
    Request request;
    WriteResult result = ReadProfileUpdates(json, rules, Scrubbing(), request.updates);
    Submit(std::move(request));
    return result;
  }

 private:
  struct Request {
    std::vector<StagedBatch> batches;
    std::vector<ProfileUpdate> updates;
  };
  struct Group {
    Request work;
    bool done = false;
    std::exception_ptr error;
  };

  TimeZone OpenStore(const std::optional<std::string>& timezone) {
    if (timezone) std::ignore = TimeZone(*timezone);
    // A store that exists is not touched until the first write, so it may be read-only.
    if (const std::optional<Version> version = Version::Latest(writer_.directory())) {
      version->manifest.RequireTimezone(timezone);
      return TimeZone(version->manifest.timezone);
    }
    return TimeZone(Transaction(writer_, Transaction::Kind::kLog, timezone).manifest().timezone);
  }

  // An import may add to the rules while the server runs.
  ImportOptions Scrubbing() const {
    ImportOptions options = {.hash_key = hash_key_};
    PrivacyRules(writer_.directory().fs(), writer_.directory().path()).Apply(options);
    return options;
  }

  void Submit(Request request) {
    if (request.batches.empty() && request.updates.empty()) return;
    std::unique_lock lock(mutex_);
    const std::shared_ptr<Group> group = waiting_;
    std::ranges::move(request.batches, std::back_inserter(group->work.batches));
    std::ranges::move(request.updates, std::back_inserter(group->work.updates));
    changed_.wait(lock, [&] { return group->done || !committing_; });
    if (!group->done) {
      committing_ = true;
      waiting_ = std::make_shared<Group>();
      lock.unlock();
      try {
        Commit(std::move(group->work));
      } catch (...) {
        group->error = std::current_exception();
      }
      lock.lock();
      committing_ = false;
      group->done = true;
      changed_.notify_all();
    }
    if (group->error) std::rethrow_exception(group->error);
  }

  void Commit(Request work) {
    Transaction transaction(writer_, Transaction::Kind::kLog, zone_.name());
    ProfileEditor editor(transaction, zone_, work.updates);
    RowCollector profiles;
    editor.Collect(profiles);
    std::ranges::move(std::move(profiles).Finish(spill_), std::back_inserter(work.batches));
    for (StagedBatch& batch : work.batches) batch.clock = clock_;
    Load(transaction, std::move(work.batches), spill_, {resources_, /*live=*/true});
    editor.DeleteRest();
    transaction.Commit();
    if (compaction_) compaction_->NoteCommit();
  }

  StoreWriter writer_;
  const TimeZone zone_;
  const std::string hash_key_;
  const std::shared_ptr<const Clock> clock_ = std::make_shared<Clock>(zone_);
  const Resources resources_ = Resources::Of(0, 1);
  // The server bounds how many requests there are, and how large.
  Spill spill_{std::numeric_limits<int64_t>::max(), nullptr};

  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<Group> waiting_ = std::make_shared<Group>();
  bool committing_ = false;

  std::optional<BackgroundCompaction> compaction_;
};

}  // namespace

std::unique_ptr<LiveWriter> LiveWriter::Open(FileSystem& fs, const std::string& directory,
                                             LiveOptions options) {
  return std::make_unique<GroupWriter>(StoreDirectory(fs, directory), std::move(options));
}

}  // namespace quern
