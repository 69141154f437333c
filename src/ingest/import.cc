#include "ingest/import.h"

#include <algorithm>
#include <mutex>

#include "base/parallel.h"
#include "formats/unpack.h"
#include "ingest/file_stage.h"
#include "ingest/load.h"
#include "store/compaction.h"

namespace quern {
namespace {

constexpr size_t kShownRejections = 10;

struct InputFile {
  std::string path;
  uint64_t size = 0;

  std::string name() const { return path == "-" ? "standard input" : path; }
};

// A folder gives its files in the order of their names, without hidden ones and without stores.
void AddFiles(FileSystem& fs, const std::string& path, std::vector<InputFile>& files) {
  const std::optional<FileStatus> status = path == "-" ? FileStatus() : fs.Status(path);
  if (!status) throw Error(ErrorCode::kBadInput, "there is no file or folder {}", path);
  if (!status->directory) return files.push_back({path, status->size});
  const std::vector<std::string> names = fs.List(path);
  if (std::ranges::any_of(names, [](const auto& name) { return name.ends_with(".manifest"); })) {
    return;
  }
  for (const std::string& name : names) {
    if (!name.starts_with('.')) AddFiles(fs, path + (path.ends_with('/') ? "" : "/") + name, files);
  }
}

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

class ReportingStream final : public ByteStream {
 public:
  ReportingStream(std::unique_ptr<ByteStream> input, Reporter& reporter)
      : input_(std::move(input)), reporter_(reporter) {}

  size_t Read(char* into, size_t size) override {
    const size_t count = input_->Read(into, size);
    reporter_.Add(0, count);
    return count;
  }

 private:
  std::unique_ptr<ByteStream> input_;
  Reporter& reporter_;
};

uint64_t TotalSize(const std::vector<InputFile>& files) {
  uint64_t size = 0;
  for (const InputFile& file : files) size += file.size;
  return size;
}

// The zone is needed before the commit lock is taken, and is checked again under it.
std::string ZoneOf(const StoreDirectory& directory, const ImportOptions& options) {
  if (options.timezone) std::ignore = TimeZone(*options.timezone);
  const std::optional<Version> version = Version::Latest(directory);
  if (!version) return options.timezone.value_or("UTC");
  version->manifest.RequireTimezone(options.timezone);
  return version->manifest.timezone;
}

class Importer {
 public:
  Importer(const StoreDirectory& directory, std::vector<InputFile> files,
           const ImportOptions& options)
      : directory_(directory),
        files_(std::move(files)),
        total_size_(TotalSize(files_)),
        options_(options),
        resources_(Resources::Of(options.memory, options.threads)),
        zone_(ZoneOf(directory, options)),
        reporter_(options, total_size_),
        spill_(resources_.spill_budget(), [&directory] {
          directory.fs().MakeDirectory(directory.path());
          return directory.fs().CreateScratch(directory.path());
        }) {}

  ImportSummary Run() && {
    std::vector<std::vector<StagedFile>> staged(files_.size());
    ParallelFor(files_.size(), resources_.threads, [&](size_t i) { staged[i] = Stage(files_[i]); });
    for (std::vector<StagedFile>& entries : staged) {
      for (StagedFile& file : entries) Collect(std::move(file));
    }
    reporter_.StartWriting();
    Commit();
    Tidy();
    std::ranges::move(rejections_, std::back_inserter(summary_.notes));
    return std::move(summary_);
  }

 private:
  std::vector<StagedFile> Stage(const InputFile& file) {
    // Files run side by side, and each has threads by its share of the bytes.
    const unsigned threads = resources_.threads;
    const StageSetup setup = {
        options_,
        zone_,
        spill_,
        std::clamp<size_t>(resources_.memory / threads / 32, 4 << 10, 8 << 20),
        file.size == 0 ? threads
                       : static_cast<unsigned>((threads * file.size - 1) / total_size_ + 1),
        [this](uint64_t rows) { reporter_.Add(rows, 0); }};
    ReportingStream input(directory_.fs().Open(file.path), reporter_);
    std::vector<StagedFile> staged;
    std::string name = file.name();
    const auto locate = [&name](std::string_view text) {
      return fmt::format("{}{} {}", name, text.starts_with("line ") ? "," : ":", text);
    };
    try {
      Unpack(input, file.name(), [&](const std::string& entry, ByteStream& content) {
        name = entry;
        staged.push_back(StageFile(content, setup));
        for (std::string& rejection : staged.back().rejections) rejection = locate(rejection);
      });
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kBadInput && error.code() != ErrorCode::kUsage) throw;
      throw Error(error.code(), "{}", locate(error.what()));
    }
    return staged;
  }

  void Collect(StagedFile file) {
    for (StagedBatch& batch : file.batches) {
      batch.origin = summary_.files;
      batches_.push_back(std::move(batch));
    }
    ++summary_.files;
    summary_.rows += file.rows;
    summary_.rejected += file.rejected;
    std::vector<std::string>& notes = summary_.notes;
    for (std::string& note : file.notes) {
      if (std::ranges::find(notes, note) == notes.end()) notes.push_back(std::move(note));
    }
    for (const std::string& rejection : file.rejections) {
      if (rejections_.size() < kShownRejections) rejections_.push_back("Left out " + rejection);
    }
  }

  void Commit() {
    StoreWriter writer(directory_);
    Transaction transaction(writer, Transaction::Kind::kManifest, zone_.name());
    if (options_.merge_ids) transaction.SetMergeIds(*options_.merge_ids);
    const LoadResult loaded =
        Load(transaction, std::move(batches_), spill_, {resources_, /*live=*/false, poll_});
    poll_();
    transaction.Commit();
    summary_.events = loaded.events;
    summary_.profiles = loaded.profiles;
    summary_.duplicates = loaded.duplicates;
    summary_.links = loaded.links;
    summary_.first_time = loaded.first_time;
    summary_.last_time = loaded.last_time;
    summary_.timezone = zone_.name();
    if (loaded.links > 0 && !transaction.manifest().merge_ids) {
      summary_.notes.emplace_back(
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
  const std::vector<InputFile> files_;
  const uint64_t total_size_;
  const ImportOptions& options_;
  const Resources resources_;
  const TimeZone zone_;
  Reporter reporter_;
  const std::function<void()> poll_ = [this] { reporter_.Add(0, 0); };
  Spill spill_;
  std::vector<StagedBatch> batches_;
  std::vector<std::string> rejections_;
  ImportSummary summary_;
};

}  // namespace

ImportSummary Import(FileSystem& fs, const std::string& directory,
                     const std::vector<std::string>& paths, const ImportOptions& options) {
  if (options.event_column && options.event_name) {
    throw Error(ErrorCode::kUsage, "give either --event or --event-name, not both");
  }
  std::vector<InputFile> files;
  for (const std::string& path : paths) {
    const size_t before = files.size();
    AddFiles(fs, path, files);
    if (files.size() == before)
      throw Error(ErrorCode::kBadInput, "{} has no files to import", path);
  }
  const bool existed = fs.Status(directory).has_value();
  try {
    return Importer({fs, directory}, std::move(files), options).Run();
  } catch (const Error&) {
    if (!existed && fs.Status(directory) && fs.List(directory).empty()) fs.Remove(directory);
    throw;
  }
}

}  // namespace quern
