#include "shuffle/counted_runs.h"

#include <algorithm>
#include <deque>
#include <queue>
#include <span>
#include <utility>

namespace quern {
namespace {

// A merge holds one block of each run.
constexpr size_t kBlockBytes = 32 << 10;

struct RunCursor {
  bool Advance() {
    if (in.done()) {
      if (blocks.empty()) return false;
      in = ByteReader(ReadBlock(blocks.front(), buffer));
      blocks = blocks.subspan(1);
    }
    in.Get(key);
    in.Get(count);
    return true;
  }

  std::span<const Block> blocks;
  std::string buffer;
  ByteReader in{{}};
  std::string_view key;
  uint64_t count = 0;
};

}  // namespace

void CountedRuns::Add(std::string_view key, uint64_t count) {
  block_.Put(key);
  block_.Put(count);
  total_ += count;
  if (block_.bytes().size() >= kBlockBytes) EndBlock();
}

void CountedRuns::EndBlock() {
  if (!block_.bytes().empty()) writer_.Put({.bytes = std::exchange(block_.bytes(), {})});
}

void CountedRuns::EndRun() {
  EndBlock();
  run_ends_.push_back(writer_.blocks().size());
}

void CountedRuns::ForEach(const std::function<void(std::string_view, uint64_t)>& visit) const {
  const auto later = [](const RunCursor* a, const RunCursor* b) { return a->key > b->key; };
  std::priority_queue<RunCursor*, std::vector<RunCursor*>, decltype(later)> heap;
  std::deque<RunCursor> cursors;
  for (size_t first = 0; const size_t end : run_ends_) {
    RunCursor& cursor =
        cursors.emplace_back(std::span(writer_.blocks()).subspan(first, end - first));
    if (cursor.Advance()) heap.push(&cursor);
    first = end;
  }
  std::string key;
  while (!heap.empty()) {
    key = heap.top()->key;
    uint64_t count = 0;
    while (!heap.empty() && heap.top()->key == key) {
      RunCursor* const cursor = heap.top();
      heap.pop();
      count += cursor->count;
      if (cursor->Advance()) heap.push(cursor);
    }
    visit(key, count);
  }
}

}  // namespace quern
