#include "shuffle/distinct_keys.h"

#include <algorithm>
#include <deque>
#include <queue>

#include "base/bytes.h"

namespace quern {
namespace {

// A run is a row of chunks, each after its size. A merge holds one chunk of each run.
constexpr size_t kChunkBytes = 32 << 10;

struct RunCursor {
  bool Advance(ScratchFile& file) {
    if (in.done()) {
      if (next == end) return false;
      chunk = file.Read(next + sizeof next, Decode<uint64_t>(file.Read(next, sizeof next)));
      next += sizeof next + chunk.size();
      in = ByteReader(chunk);
    }
    in.Get(key);
    return true;
  }

  uint64_t next;
  uint64_t end;
  std::string chunk;
  ByteReader in{{}};
  std::string_view key;
};

}  // namespace

void DistinctKeys::Add(std::vector<std::string> keys) {
  std::ranges::sort(keys);
  uint64_t end = starts_.back();
  for (size_t next = 0; next < keys.size();) {
    ByteWriter chunk;
    while (next < keys.size() && chunk.bytes().size() < kChunkBytes) chunk.Put(keys[next++]);
    const std::string framed = Encode(chunk.bytes());
    file_->Write(end, framed);
    end += framed.size();
  }
  starts_.push_back(end);
}

uint64_t DistinctKeys::Count() const {
  const auto later = [](const RunCursor* a, const RunCursor* b) { return a->key > b->key; };
  std::priority_queue<RunCursor*, std::vector<RunCursor*>, decltype(later)> heap;
  std::deque<RunCursor> cursors;
  for (size_t run = 0; run + 1 < starts_.size(); ++run) {
    RunCursor& cursor = cursors.emplace_back(starts_[run], starts_[run + 1]);
    if (cursor.Advance(*file_)) heap.push(&cursor);
  }
  uint64_t count = 0;
  for (std::string last; !heap.empty();) {
    RunCursor* const cursor = heap.top();
    heap.pop();
    if (count == 0 || cursor->key != last) ++count;
    last = cursor->key;
    if (cursor->Advance(*file_)) heap.push(cursor);
  }
  return count;
}

}  // namespace quern
