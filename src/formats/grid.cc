#include "formats/grid.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>

#include "base/file_system.h"
#include "base/parallel.h"
#include "base/process.h"
#include "base/turns.h"
#include "formats/column_names.h"
#include "formats/flattener.h"

namespace quern {
namespace {

constexpr size_t kJobBytes = 1 << 20;
constexpr size_t kMostHeldBytes = 8 << 20;

unsigned Threads() {
  static const unsigned threads = std::min(UsableCores(), 4U);
  return threads;
}

// Lines that wait to be flattened.
struct Lines {
  uint32_t part;
  std::shared_ptr<const std::string> owner;
  std::string_view text;
};

// The rows that one job made of one part's lines.
struct Stretch {
  size_t lane = 0;
  size_t size = 0;
  uint64_t offset = 0;  // In the temporary file, unless they are held.
  Buffer<char> held;
};
using StretchesByPart = std::map<uint32_t, Stretch>;

// Runs one job at a time. Jobs go round the lanes, and their new paths join the grid's in that
// order, so columns are as one thread would have found them.
struct Lane {
  Flattener flattener;
  std::vector<uint32_t> shared = {0};  // For each of its paths, the grid's.
  Buffer<uint32_t> columns;            // The same, after Header.
  std::future<StretchesByPart> job;
};

}  // namespace

class Grid::Impl {
 public:
  void SelectPart(uint32_t part) { part_ = part; }

  void Add(std::string lines) {
    const auto owner = std::make_shared<const std::string>(std::move(lines));
    for (std::string_view rest = *owner; !rest.empty();) {
      const size_t size = std::min(rest.find('\n', kJobBytes), rest.size() - 1) + 1;
      waiting_.push_back({part_, owner, rest.substr(0, size)});
      rest.remove_prefix(size);
      added_ += size;
      if (added_ - launched_ >= kJobBytes) Launch(std::launch::async);
    }
  }

  std::string Survey(std::string_view lines) {
    std::string telling;
    // Far past the limit, the lines so far are enough to have the result refused.
    if (lines.empty() || tree_.paths.size() > 8 * kMaxColumns) return telling;
    Drain();
    Buffer<char> unwanted;
    lanes_[0].flattener.Flatten(lines, unwanted, &telling);
    SharePaths(lanes_[0]);
    return telling;
  }

  std::vector<std::string> Header() {
    Drain();
    for (const Lane& lane : lanes_) {
      for (const FieldPath& path : lane.flattener.tree().paths) {
        tree_.paths[lane.shared[path.id]].holds |= path.holds;
      }
    }
    FieldPath& root = tree_.paths.front();
    if (root.by_name.contains("value")) {
      std::ranges::stable_partition(root.children, [](auto path) { return path->name == "key"; });
    }
    std::vector<std::string> header;
    holds_.clear();
    columns_.assign(tree_.paths.size(), Flattener::kNoColumn);
    for (const FieldPath* path : root.children) NameColumns(*path, path->name, header);
    for (Lane& lane : lanes_) lane.columns = Gather(columns_, lane.shared);
    if (header.empty() && added_ > 0) header.emplace_back("value");
    holds_.resize(header.size());
    return DistinctNames(std::move(header));
  }

  uint8_t holds(size_t column) const { return holds_[column]; }
  std::span<const Stretch> stretches() { return parts_[part_]; }

  void Read(std::span<const Stretch> stretches, const Visit& visit) const {
    for (const Stretch& stretch : stretches) {
      const Indexes columns = lanes_[stretch.lane].columns;
      if (stretch.held.empty()) {
        Flattener::ForEachRow(spill_->Read(stretch.offset, stretch.size), columns, visit);
      } else {
        Flattener::ForEachRow({stretch.held.data(), stretch.size}, columns, visit);
      }
    }
  }

 private:
  void Launch(std::launch policy) {
    const size_t lane = jobs_++ % lanes_.size();
    Collect(lanes_[lane]);
    launched_ = added_;
    if (!spill_ && added_ > kMostHeldBytes) {
      spill_ = LocalFileSystem().CreateScratch(TemporaryFolder());
    }
    lanes_[lane].job =
        std::async(policy, &Impl::Flatten, this, lane, std::exchange(waiting_, {}), spill_.get());
  }

  StretchesByPart Flatten(size_t lane, const std::vector<Lines>& job, ScratchFile* spill) {
    StretchesByPart made;
    for (const Lines& lines : job) {
      Stretch& stretch = made.try_emplace(lines.part, Stretch{lane}).first->second;
      lanes_[lane].flattener.Flatten(lines.text, stretch.held);
      stretch.size = stretch.held.size();
    }
    if (spill == nullptr) return made;
    for (auto& [part, stretch] : made) {
      stretch.offset = spilled_.fetch_add(stretch.size);
      spill->Write(stretch.offset, {stretch.held.data(), stretch.size});
      stretch.held = Buffer<char>();
    }
    return made;
  }

  void Collect(Lane& lane) {
    if (!lane.job.valid()) return;
    for (auto& [part, stretch] : lane.job.get()) parts_[part].push_back(std::move(stretch));
    SharePaths(lane);
  }

  void SharePaths(Lane& lane) {
    const std::deque<FieldPath>& own = lane.flattener.tree().paths;
    while (lane.shared.size() < own.size()) {
      const FieldPath& path = own[lane.shared.size()];
      lane.shared.push_back(tree_.Child(tree_.paths[lane.shared[path.parent]], path.name).id);
    }
  }

  void Drain() {
    if (!waiting_.empty()) Launch(std::launch::deferred);
    for (size_t i = 0; i < lanes_.size(); ++i) Collect(lanes_[(jobs_ + i) % lanes_.size()]);
  }

  // A null in the place of other rows' objects needs no column of its own.
  void NameColumns(const FieldPath& path, const std::string& name,
                   std::vector<std::string>& header) {
    if (path.holds != 0 || path.children.empty()) {
      columns_[path.id] = header.size();
      header.push_back(name);
      holds_.push_back(path.holds);
    }
    for (const FieldPath* child : path.children) {
      NameColumns(*child, name + "." + child->name, header);
    }
  }

  FieldTree tree_;
  Buffer<uint32_t> columns_;    // By path.
  std::vector<uint8_t> holds_;  // By column.
  std::map<uint32_t, std::vector<Stretch>> parts_;
  uint32_t part_ = 0;
  std::vector<Lines> waiting_;
  uint64_t added_ = 0;  // These two are bytes of lines.
  uint64_t launched_ = 0;
  size_t jobs_ = 0;
  std::unique_ptr<ScratchFile> spill_;
  std::atomic<uint64_t> spilled_ = 0;
  // Last, since destroying a lane waits for its job.
  std::vector<Lane> lanes_ = std::vector<Lane>(Threads() + 1);
};

Grid::Grid() : impl_(std::make_unique<Impl>()) {}
Grid::~Grid() = default;

void Grid::SelectPart(uint32_t part) { impl_->SelectPart(part); }
void Grid::Add(std::string lines) { impl_->Add(std::move(lines)); }
std::string Grid::Survey(std::string_view lines) { return impl_->Survey(lines); }
std::vector<std::string> Grid::Header() { return impl_->Header(); }
uint8_t Grid::holds(size_t column) const { return impl_->holds(column); }
void Grid::ForEachRow(const Visit& visit) const { impl_->Read(impl_->stretches(), visit); }

void Grid::ForEachChunk(size_t bytes, const std::function<void(const Chunk&)>& use) const {
  std::vector<std::span<const Stretch>> chunks;
  for (std::span<const Stretch> rest = impl_->stretches(); !rest.empty();) {
    size_t count = 0;
    for (size_t size = 0; size < bytes && count < rest.size();) size += rest[count++].size;
    chunks.push_back(rest.first(count));
    rest = rest.subspan(count);
  }
  Turns turns;
  ParallelFor(chunks.size(), Threads(), [&](size_t index) {
    turns.Join([&] {
      use({.for_each_row = [&](const Visit& visit) { impl_->Read(chunks[index], visit); },
           .await_turn = [&] { turns.Await(index); }});
      turns.End(index);
    });
  });
}

}  // namespace quern
