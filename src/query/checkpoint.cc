#include "query/checkpoint.h"

#include <algorithm>
#include <filesystem>

#include "base/bytes.h"
#include "base/units.h"
#include "cloud/any_file_system.h"
#include "cloud/object_store.h"
#include "store/hash.h"
#include "store/small_file.h"

namespace quern {
namespace {

namespace fs = std::filesystem;

struct SavedTask {
  Reply reply;
  std::vector<uint64_t> checksums;  // Of its blocks.
  std::vector<std::string> stamps;  // Of its opened files.

  auto Fields() { return std::tie(reply, checksums, stamps); }
};

bool IsOurs(const std::string& name) {
  return name == "job" || name.ends_with(".task") || name.ends_with(".blocks");
}

std::string Stamp(const std::string& path) {
  const FileStatus status = AnyFileSystem().Status(path).value_or(FileStatus());
  return fmt::format("{} {}", status.size, status.modified);
}

std::vector<uint64_t> Checksums(const std::vector<Block>& blocks) {
  std::vector<uint64_t> sums;
  sums.reserve(blocks.size());
  std::string buffer;
  for (const Block& block : blocks) sums.push_back(HashBytes(ReadBlock(block, buffer)));
  return sums;
}

void WriteChecked(const std::string& path, const std::string& bytes) {
  WriteDurably(LocalFileSystem(), path, WithChecksum(bytes));
}

template <typename T>
std::optional<T> ReadChecked(const std::string& path) {
  if (!LocalFileSystem().Status(path)) return {};
  const std::unique_ptr<MappedFile> file = LocalFileSystem().Map(path);
  const std::optional<std::string_view> content = WithoutChecksum(file->bytes());
  return content ? std::optional(Decode<T>(*content)) : std::nullopt;
}

}  // namespace

class Checkpoint::SavingSession : public Session {
 public:
  SavingSession(Checkpoint& checkpoint, std::unique_ptr<Session> inner)
      : checkpoint_(checkpoint), inner_(std::move(inner)) {}

  Reply Prepare(const QuerySpec& spec) override {
    spec_ = spec;
    checkpoint_.Adopt(spec_);
    Reply reply = inner_->Prepare(spec_);
    if (reply.failure || reply.lacks_store) return reply;
    // What the top level and main() read reaches every task, and may not show in the plan.
    uint64_t digest = reply.digest;
    for (const std::string& path : reply.opened_files)
      digest = HashBytes(path + Stamp(path), digest);
    checkpoint_.Begin(spec_, digest);
    if (const size_t count = checkpoint_.saved_.size(); count > 0) {
      reply.notes.push_back(fmt::format("Resuming from {}: {} {} done", checkpoint_.shown_,
                                        FormatCount(count), count == 1 ? "task is" : "tasks are"));
    }
    return reply;
  }

  void Run(std::span<const TaskOrder> orders, const std::function<bool(Reply)>& take) override {
    std::vector<const Reply*> known;
    std::vector<TaskOrder> missing;
    for (const TaskOrder& order : orders) {
      const bool kept = !order.task.probe && !order.task.literal;
      const std::string name = NameOf(order);
      const auto saved = checkpoint_.saved_.find(name);
      known.push_back(kept && saved != checkpoint_.saved_.end() ? &saved->second : nullptr);
      if (known.back() != nullptr) continue;
      missing.push_back(order);
      if (!kept) continue;
      missing.back().task.reply_bytes = 0;
      missing.back().finished = [this, name](const Reply& reply) { checkpoint_.Save(name, reply); };
    }
    size_t turn = 0;
    const auto take_known = [&] {
      for (; turn < known.size() && known[turn] != nullptr; ++turn) {
        if (!take(*known[turn])) return false;
      }
      return true;
    };
    if (!take_known()) return;
    inner_->Run(missing, [&](Reply reply) {
      ++turn;
      return take(std::move(reply)) && take_known();
    });
  }

  Reply Explain(const std::string& verdicts) override { return inner_->Explain(verdicts); }

 private:
  // Of all that the task's output depends on, within one job.
  std::string NameOf(const TaskOrder& order) const {
    const Task& task = order.task;
    ByteWriter out;
    std::apply([&](const auto&... part) { (out.Put(part), ...); },
               std::tie(task.verdicts, task.from_key, task.to_key, spec_.optimize,
                        spec_.use_routines, spec_.more_properties, spec_.all_properties,
                        spec_.partitioned, spec_.trace, spec_.check, spec_.user));
    // A task before it that ran again may have cut its output elsewhere.
    for (const Block* block : order.blocks) out.Put(block->length());
    return fmt::format("{}-{}-{:016x}.task", task.stage, task.index, HashBytes(out.bytes()));
  }

  Checkpoint& checkpoint_;
  std::unique_ptr<Session> inner_;
  QuerySpec spec_;
};

Checkpoint::Checkpoint(const std::string& folder, const std::string& program)
    : shown_(folder), program_(HashBytes(LocalFileSystem().Map(program)->bytes())) {
  if (IsS3(folder)) throw Error(ErrorCode::kUsage, "--checkpoint needs a folder on a disk");
  FileSystem& files = LocalFileSystem();
  files.MakeDirectory(folder);
  folder_ = fs::canonical(folder);
  lock_ = files.Lock(folder_, LockMode::kExclusiveIfFree);
  if (!lock_) throw Error(ErrorCode::kUsage, "another job is using the checkpoint {}", folder);
  const std::vector<std::string> names = files.List(folder_);
  job_ = ReadChecked<Job>(folder_ + "/job");
  // A job that was killed as it began leaves only `job`, cut short.
  const bool unused =
      names.empty() || (names.size() == 1 && names[0] == "job" && fs::is_empty(folder_ + "/job"));
  if (!job_ && !unused) {
    throw Error(ErrorCode::kUsage, "{} holds other files; give --checkpoint a new or empty folder",
                folder);
  }
  if (job_ && job_->program != program_) Refuse("it was made by another build of Quern");
  if (job_) LoadTasks();
}

std::unique_ptr<Session> Checkpoint::Wrap(std::unique_ptr<Session> session) {
  return std::make_unique<SavingSession>(*this, std::move(session));
}

void Checkpoint::Remove() {
  FileSystem& files = LocalFileSystem();
  for (const std::string& name : files.List(folder_)) {
    if (IsOurs(name) && name != "job") files.Remove(folder_ + "/" + name);
  }
  files.Remove(folder_ + "/job");
  std::error_code not_empty;
  fs::remove(folder_, not_empty);
}

void Checkpoint::Adopt(QuerySpec& spec) const {
  spec.block_folder = folder_;
  spec.keep_blocks = true;
  if (!job_) return;
  if (job_->script != spec.script) Refuse("the script has changed");
  if (job_->params != spec.params) Refuse("the parameters or flags have changed");
  if (job_->now != spec.now && spec.now_chosen) Refuse("--now has changed");
  spec.now = job_->now;
}

void Checkpoint::Begin(const QuerySpec& spec, uint64_t digest) {
  if (job_ && job_->digest != digest) Refuse("the input has changed");
  if (job_) return;
  job_ = {program_, spec.script, spec.params, spec.now, digest};
  WriteChecked(folder_ + "/job", Encode(*job_));
  LocalFileSystem().SyncDirectory(folder_);
}

void Checkpoint::Refuse(std::string_view change) const {
  throw Error(ErrorCode::kBadInput, "cannot resume from {}: {}. Remove that folder to start again",
              shown_, change);
}

void Checkpoint::LoadTasks() {
  for (const std::string& name : LocalFileSystem().List(folder_)) {
    if (!name.ends_with(".task")) continue;
    std::optional<SavedTask> task = ReadChecked<SavedTask>(folder_ + "/" + name);
    if (!task) continue;
    for (size_t i = 0; i < task->stamps.size(); ++i) {
      const std::string& path = task->reply.opened_files[i];
      if (Stamp(path) != task->stamps[i]) Refuse(fmt::format("the input {} has changed", path));
    }
    task->reply.started = task->reply.worker = 0;  // They were another run's.
    for (Block& block : task->reply.blocks) {
      if (!block.file.empty()) block.file = folder_ / fs::path(block.file).filename();
    }
    try {
      if (Checksums(task->reply.blocks) == task->checksums) saved_[name] = std::move(task->reply);
    } catch (const Error&) {
      continue;  // Its blocks are gone or cut short.
    }
  }
}

// The checksums find blocks that a power cut has lost, so those need no sync.
void Checkpoint::Save(const std::string& name, const Reply& reply) const {
  SavedTask task{reply, Checksums(reply.blocks)};
  std::ranges::transform(reply.opened_files, std::back_inserter(task.stamps), Stamp);
  WriteChecked(folder_ + "/" + name, Encode(task));
}

}  // namespace quern
