#include "stream/line_merger.h"

#include <algorithm>
#include <utility>

namespace quern {

// A tree of losers over the runs: a step costs one comparison for each level.
class LineMerger::Tournament {
 public:
  explicit Tournament(std::vector<Run> runs) : cursors_(std::max<size_t>(runs.size(), 1)) {
    for (size_t i = 0; i < runs.size(); ++i) cursors_[i].pages = std::move(runs[i]);
    for (Cursor& cursor : cursors_) cursor.Advance();
    losers_.resize(cursors_.size());
    winner_ = Play(1);
  }

  // Null at the end.
  const LineRecord* first() const { return cursors_[winner_].record; }

  void Pop() {
    cursors_[winner_].Advance();
    for (size_t node = (cursors_.size() + winner_) / 2; node > 0; node /= 2) {
      if (Before(losers_[node], winner_)) std::swap(losers_[node], winner_);
    }
  }

 private:
  struct Cursor {
    uint64_t word = 0;  // The first of the record's head, or above any at the end.
    const LineRecord* record = nullptr;
    std::string_view rest;  // Of the page, after the record.
    Run pages;
    size_t next_page = 0;
    std::string buffer;

    void Advance() {
      if (rest.size() <= LineRecord::kPadding) {
        if (next_page == pages.size()) {
          record = nullptr;
          word = UINT64_MAX;
          return;
        }
        rest = pages[next_page++](buffer);
      }
      record = &LineRecord::At(rest.data());
      word = LineRecord::Word(record->head());
      rest.remove_prefix(record->bytes().size());
      __builtin_prefetch(rest.data() + 128);
    }
  };

  bool Before(size_t a, size_t b) const {
    const Cursor& first = cursors_[a];
    const Cursor& second = cursors_[b];
    if (first.word != second.word) return first.word < second.word;
    return first.record != nullptr && *first.record < *second.record;
  }

  // Fills in the losers at and below `node`, and returns the winner.
  size_t Play(size_t node) {
    if (node >= cursors_.size()) return node - cursors_.size();
    size_t winner = Play(2 * node);
    losers_[node] = Play(2 * node + 1);
    if (Before(losers_[node], winner)) std::swap(losers_[node], winner);
    return winner;
  }

  std::vector<Cursor> cursors_;
  std::vector<size_t> losers_;
  size_t winner_ = 0;
};

void LineMerger::AddPage(bool starts_run, LoadPage load) {
  if (starts_run) runs_.emplace_back();
  runs_.back().push_back(std::move(load));
}

void LineMerger::AddPage(const LinePage& page) {
  if (!scratch_) scratch_ = LocalFileSystem().CreateScratch(temporary_folder_);
  scratch_->Write(scratch_size_, page.bytes);
  AddPage(page.starts_run,
          [this, offset = scratch_size_, size = page.bytes.size()](std::string& buffer) {
            buffer = scratch_->Read(offset, size);
            return std::string_view(buffer);
          });
  scratch_size_ += page.bytes.size();
}

LineMerger::Tournament LineMerger::TakeRuns(size_t count) {
  std::vector<Run> taken(count);
  for (Run& run : taken) {
    run = std::move(runs_.front());
    runs_.pop_front();
  }
  return Tournament(std::move(taken));
}

void LineMerger::Merge(const std::function<bool(std::string_view)>& take) {
  const size_t page_size = LinePageSize(memory_);
  const size_t most_runs = std::max<size_t>(2, memory_ / 2 / page_size);
  const TakePage keep = [this](const LinePage& page) { AddPage(page); };
  while (runs_.size() > most_runs) {
    LineRunWriter run(0, page_size, keep);
    Tournament some = TakeRuns(std::min(most_runs, runs_.size() - most_runs + 1));
    for (; some.first() != nullptr; some.Pop()) run.Add(*some.first());
    run.Finish();
  }

  Buffer<char> lines(page_size);
  size_t size = 0;
  for (Tournament all = TakeRuns(runs_.size()); all.first() != nullptr; all.Pop()) {
    const std::string_view line = all.first()->line();
    if (line.size() > lines.size()) lines.resize(line.size());
    for (uint32_t copies = all.first()->copies; copies > 0; --copies) {
      if (size + line.size() > lines.size() && !take({lines.data(), std::exchange(size, 0)}))
        return;
      size += line.copy(&lines[size], line.size());
    }
  }
  if (size > 0) take({lines.data(), size});
}

}  // namespace quern
