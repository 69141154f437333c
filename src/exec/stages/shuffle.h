#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "exec/block.h"
#include "exec/columns/column_batch.h"
#include "exec/columns/shape.h"

namespace quern {

// from <= key < to, in the form of a Block's keys.
struct KeyRange {
  std::optional<std::string> from;
  std::optional<std::string> to;
};

// Which merging reducers run as a tree: a character for each callback, as probes found.
class Verdicts {
 public:
  explicit Verdicts(std::string text = {}) : text_(std::move(text)) {}

  bool merges(uint32_t callback) const { return callback < text_.size() && text_[callback] == 'y'; }
  bool refuted(uint32_t callback) const {
    return callback < text_.size() && text_[callback] == 'n';
  }
  void Set(uint32_t callback, bool merges) {
    if (callback >= text_.size()) text_.resize(callback + 1, '-');
    text_[callback] = merges ? 'y' : 'n';
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

// The boundary between two stages: a grouping or a sort. Its entries, groups or elements, are
// numbered and have keys. A task of the first stage calls Clear, Add and Write. A task of the
// second calls Clear, Merge for each block in order, and Emit.
class Shuffle {
 public:
  virtual ~Shuffle() = default;

  // Describes the elements that Emit yields.
  virtual Shape shape() const = 0;

  virtual void Clear(const Verdicts& verdicts) = 0;
  virtual void Add(ColumnBatch& batch) = 0;
  // One block if all of it weighs less than `page_rows`, or else sorted blocks of about that.
  std::vector<Block> Write(uint64_t page_rows);

  virtual void Merge(std::string_view block) = 0;
  // Passes on the entries within `range`, in key order, until `take` returns false.
  void Emit(const KeyRange& range, uint32_t batch_rows,
            const std::function<bool(ColumnBatch)>& take);

  // Whether a reducer's verdict is wanted, and that verdict on what has been added.
  virtual bool NeedsProbe() const { return false; }
  virtual void Probe(Verdicts& /*verdicts*/) {}

  // In order of arrival.
  virtual Buffer<uint32_t> Entries() const = 0;

 protected:
  virtual Buffer<uint32_t> SortedEntries() const = 0;
  // By entry number: how many rows' worth each holds.
  virtual Buffer<uint64_t> Weights() const = 0;
  virtual std::string Key(uint32_t entry) const = 0;
  virtual void WriteEntries(Indexes entries, ByteWriter& out) = 0;
  virtual ColumnBatch Finish(Indexes entries) = 0;
};

}  // namespace quern
