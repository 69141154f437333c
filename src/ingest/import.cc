#include "ingest/import.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>

#include "base/parallel.h"
#include "base/units.h"
#include "ingest/file_stage.h"
#include "ingest/forgotten.h"
#include "ingest/input_files.h"
#include "ingest/load.h"
#include "ingest/privacy.h"
#include "ingest/profile_updates.h"
#include "ingest/rejected_rows.h"
#include "store/compaction.h"

namespace quern {
namespace {

constexpr size_t kShownRejections = 10;

class Reporter {
 public:
  Reporter(const ImportOptions& options, uint64_t total_bytes)
      : report_(options.progress), progress_{.total_bytes = total_bytes} {}

  void Add(uint64_t rows, uint64_t bytes) {
    const std::scoped_lock lock(mutex_);
    progress_.rows += rows;
    progress_.bytes += bytes;
    if (report_) report_(progress_);
  }
  void StartWriting() { progress_.writing = true; }

 private:
  const std::function<void(const ImportProgress&)>& report_;
  std::mutex mutex_;
  ImportProgress progress_;
};

uint64_t TotalSize(const std::vector<ImportFile>& files) {
  uint64_t size = 0;
  for (const ImportFile& file : files) size += file.size;
  return size;
}

// Nothing if there is no store yet. This is checked again under the commit lock.
std::optional<std::string> StoredZone(const StoreDirectory& directory,
                                      const ImportOptions& options) {
  if (options.timezone) std::ignore = TimeZone(*options.timezone);
  const std::optional<Version> version = Version::Latest(directory);
  if (!version) return {};
  version->manifest.RequireTimezone(options.timezone);
  return version->manifest.timezone;
}

// Puts the name that `file` has by then into an error about the input.
void Blaming(const std::string& file, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kBadInput && error.code() != ErrorCode::kUsage) throw;
    const std::string_view text = error.what();
    throw Error(error.code(), "{}{} {}", file, text.starts_with("line ") ? "," : ":", text);
  }
}

class Importer {
 public:
  Importer(const StoreDirectory& directory, std::vector<ImportFile> files,
           const ImportOptions& options)
      : directory_(directory),
        files_(std::move(files)),
        total_size_(TotalSize(files_)),
        options_(options),
        resources_(Resources::Of(options.memory, options.threads)),
        stored_zone_(StoredZone(directory, options)),
        reporter_(options, total_size_),
        spill_(resources_.spill_budget(), [&directory] {
          directory.fs().MakeDirectory(directory.path());
          return directory.fs().CreateScratch(directory.path());
        }) {}

  ImportSummary Run() && {
    std::vector<std::vector<StagedFile>> staged(files_.size());
    ParallelFor(files_.size(), resources_.threads, [&](size_t i) { staged[i] = Stage(files_[i]); });
    for (std::vector<StagedFile>& entries : staged) {
      std::ranges::move(entries, std::back_inserter(staged_));
    }
    const TimeZone zone = ChooseZone();
    for (StagedFile& file : staged_) Collect(file, zone);
    DescribeInput();
    reporter_.StartWriting();
    NewFiles rejected(directory_);
    KeepRejected(rejected);
    Commit(zone);
    rejected.Keep();
    Tidy();
    return std::move(summary_);
  }

 private:
  std::vector<StagedFile> Stage(const ImportFile& file) {
    // Files run side by side, and each has threads by its share of the bytes.
    const unsigned threads = resources_.threads;
    const StageSetup setup = {
        options_, spill_, std::clamp<size_t>(resources_.memory / threads / 32, 4 << 10, 8 << 20),
        file.size == 0 ? threads
                       : static_cast<unsigned>((threads * file.size - 1) / total_size_ + 1),
        [this](uint64_t rows) { reporter_.Add(rows, 0); }};
    std::vector<StagedFile> staged;
    std::string name = file.name;
    const InputReaders readers = {[&](const std::string& entry, ByteStream& content) {
                                    name = entry;
                                    staged.emplace_back(StageText(content, setup)).name = entry;
                                  },
                                  [&](const std::string& entry, std::string_view content) {
                                    name = entry;
                                    staged.emplace_back(StageParquet(content, setup)).name = entry;
                                  },
                                  [this](uint64_t bytes) { reporter_.Add(0, bytes); }};
    Blaming(name, [&] { ReadInput(directory_.fs(), file, readers); });
    return staged;
  }

  // A new store takes the zone of the store that an export was made from.
  TimeZone ChooseZone() const {
    std::optional<std::string> zone = stored_zone_ ? stored_zone_ : options_.timezone;
    for (const StagedFile& file : staged_) zone = zone ? zone : file.facts.timezone;
    return TimeZone(zone.value_or("UTC"));
  }

  void Note(std::string note) {
    if (note.empty() || std::ranges::find(summary_.notes, note) != summary_.notes.end()) return;
    summary_.notes.push_back(std::move(note));
  }

  void Collect(StagedFile& file, const TimeZone& zone) {
    ImportOptions options = options_;
    if (file.facts.timezone && !options.time_basis) options.time_basis = TimeBasis::kUtc;
    std::vector<std::string> notes = {file.columns_taken};
    std::shared_ptr<const Clock> clock;
    Blaming(file.name,
            [&] { clock = std::make_shared<Clock>(zone, file.evidence, options, notes); });
    for (std::string& note : notes) Note(std::move(note));
    for (StagedBatch& batch : file.batches) {
      batch.origin = summary_.files;
      batch.clock = clock;
      batches_.push_back(std::move(batch));
    }
    ++summary_.files;
    summary_.rows += file.rows;
    summary_.rejected += file.rejected;
    summary_.forgotten += file.facts.forgotten_rows;
    if (!file.facts.table_days.empty() && IsNamedAsPart(file.name)) has_parts_ = true;
    facts_.Merge(std::move(file.facts));
  }

  void DescribeInput() {
    if (!facts_.vendors.empty() && !options_.transform) {
      Note(fmt::format("The input has the shape of {}.", fmt::join(facts_.vendors, " and ")));
    }
    uint64_t records = 0;
    uint64_t order_lines = 0;
    for (const StagedFile& file : staged_) {
      records += file.records;
      order_lines += file.order_lines;
    }
    if (records > 0) Note(fmt::format("The transform was given {}.", Counted(records, "record")));
    if (order_lines > 0) {
      Note(
          fmt::format("Each order counts as one row. They have {}.", Counted(order_lines, "line")));
    }
    for (const auto& [names, verb] :
         {std::pair(&options_.drop, "Dropped"), {&options_.hash, "Hashed"}}) {
      for (const std::string& name : *names) {
        Note(facts_.scrubbed.contains(name)
                 ? fmt::format("{} '{}'.", verb, name)
                 : fmt::format("{} nothing for '{}': no row has such a property.", verb, name));
      }
    }
  }

  void KeepRejected(NewFiles& files) {
    if (summary_.rejected == 0) return;
    for (const std::string& text : FirstRejections(staged_, kShownRejections)) {
      Note("Left out " + text);
    }
    if (!options_.keep_bad_rows) return;
    // A row that cannot be read cannot be rid of personal details.
    const bool with_content = options_.drop.empty() && options_.hash.empty();
    const std::string path = NewRejectedRowsPath(directory_);
    files.Own(path);
    directory_.fs().MakeDirectory(directory_.path());
    WriteRejectedRows(directory_.fs(), path, staged_, with_content);
    Note(fmt::format("The rejected rows{} are in {}", with_content ? "" : "' line numbers", path));
  }

  void AddTraits(Transaction& transaction, const TimeZone& zone) {
    RowCollector profiles;
    ProfileEditor(transaction, zone, TraitUpdates(facts_)).Collect(profiles);
    for (StagedBatch& batch : std::move(profiles).Finish(spill_)) {
      batch.clock = std::make_shared<Clock>(zone);
      batches_.push_back(std::move(batch));
    }
  }

  void Commit(const TimeZone& zone) {
    StoreWriter writer(directory_);
    Transaction transaction(writer, Transaction::Kind::kManifest, zone.name());
    if (options_.forgotten && *options_.forgotten != ForgottenUsers(directory_)) {
      throw Error(ErrorCode::kIo, "users were forgotten while this was read. Import it again");
    }
    const auto merge_ids =
        options_.merge_ids || stored_zone_ ? options_.merge_ids : facts_.merge_ids;
    if (merge_ids) transaction.SetMergeIds(*merge_ids);
    AddTraits(transaction, zone);
    const TableDays days = {facts_.table_days, options_.whole_days ? TableDays::kWhole
                                               : has_parts_        ? TableDays::kParts
                                                                   : TableDays::kUnknown};
    const LoadResult loaded =
        Load(transaction, std::move(batches_), spill_, {resources_, /*live=*/false, poll_, days});
    poll_();
    PrivacyRules(directory_.fs(), directory_.path()).Remember(options_);
    transaction.Commit();
    summary_.events = loaded.events;
    summary_.profiles = loaded.profiles;
    summary_.duplicates = loaded.duplicates;
    summary_.links = loaded.links;
    summary_.first_time = loaded.first_time;
    summary_.last_time = loaded.last_time;
    summary_.timezone = zone.name();
    if (loaded.superseded > 0) {
      Note(fmt::format("Newer daily tables replaced {}.",
                       Counted(loaded.superseded, "stored event")));
    }
    if (loaded.links > 0 && !transaction.manifest().merge_ids) {
      Note(
          "This store does not follow the links that events carry. To follow them, import with "
          "--merge-ids.");
    }
  }

  // Keeps a store that gets a file a day as fast as one that got a single file.
  void Tidy() {
    try {
      Compact(directory_, Effort::kTidy, resources_, poll_);
    } catch (const Error& error) {
      summary_.notes.push_back(fmt::format(
          "All is stored, but the store was not compacted afterwards: {}.", error.what()));
    }
  }

  const StoreDirectory& directory_;
  const std::vector<ImportFile> files_;
  const uint64_t total_size_;
  const ImportOptions& options_;
  const Resources resources_;
  const std::optional<std::string> stored_zone_;
  Reporter reporter_;
  const std::function<void()> poll_ = [this] { reporter_.Add(0, 0); };
  Spill spill_;
  std::vector<StagedBatch> batches_;
  std::vector<StagedFile> staged_;
  InputFacts facts_;
  bool has_parts_ = false;
  ImportSummary summary_;
};

}  // namespace

ImportSummary Import(FileSystem& fs, const std::string& directory,
                     const std::vector<std::string>& paths, const ImportOptions& options) {
  if (options.event_column && options.event_name) {
    throw Error(ErrorCode::kUsage, "give either --event or --event-name, not both");
  }
  ImportOptions completed = options;
  if (!options.as_is) {
    const PrivacyRules rules(fs, directory);
    rules.RequireHashes(options);
    rules.Apply(completed);
  }
  if (!options.restore_forgotten) {
    completed.forgotten = std::make_shared<ForgottenUsers>(StoreDirectory(fs, directory));
  }
  std::vector<ImportFile> files = ListInputs(fs, paths);
  for (ImportFile& file : files) file.name = options.input_name.value_or(file.name);
  const bool existed = fs.Status(directory).has_value();
  try {
    return Importer({fs, directory}, std::move(files), completed).Run();
  } catch (const Error&) {
    if (!existed && fs.Status(directory) && fs.List(directory).empty()) fs.Remove(directory);
    throw;
  }
}

}  // namespace quern
