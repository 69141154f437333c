#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "exec/context.h"
#include "exec/stage.h"
#include "exec/stages/memory_gauge.h"

namespace quern {

// The boundary between two stages: a grouping or a sort. It holds entries, groups or elements,
// which are numbered and have keys.
//
// As the output of the first stage it writes them when memory is full and when the task ends: as
// one block if they are few, or else as a run of sorted blocks. As the input of the second, it
// yields them in key order through a ShuffleReader.
class Shuffle : public StageOutput, public StageInput {
 public:
  explicit Shuffle(const Context& context) : context_(context), gauge_(context) {}

  void Start(const TaskInput& task, BlockSink& out) final;
  void Add(ColumnBatch& batch) final;
  void Finish() final;
  uint64_t Read(const TaskInput& task, const TakeBatch& take) final;

  virtual void Clear(const Verdicts& verdicts) = 0;
  virtual void Hold(ColumnBatch& batch) = 0;
  // Holds what Write wrote. Blocks come in the order in which they were written.
  virtual void Merge(std::string_view block) = 0;

  // In order of arrival, which is ascending.
  virtual Buffer<uint32_t> Entries() const = 0;
  Buffer<uint32_t> EntriesIn(const KeyRange& range) const;
  // By entry number: how many rows' worth each holds.
  virtual Buffer<uint64_t> Weights() const = 0;
  // Takes entries off the front, as many as make a batch.
  virtual Indexes TakeBatchOf(Indexes& entries, const Buffer<uint64_t>& weights) const;
  // The elements that shape() describes. An entry is asked for at most once.
  virtual ColumnBatch Rows(Indexes entries) = 0;
  // Requires entries in key order.
  void WriteRun(Indexes entries, BlockSink& out);

  // Whether entries with one key stay apart, in order of arrival, so that they can be read in
  // parts.
  virtual bool KeepsTies() const { return false; }

  // Makes room, if it can, while a key too large for memory is merged. Only that key's entry is
  // then asked for, and only by Rows.
  virtual void Spill(uint32_t /*entry*/) {}

  // Whether a reducer's verdict is wanted, and that verdict on what is held.
  virtual bool NeedsProbe() const { return false; }
  virtual void Probe(Verdicts& /*verdicts*/) {}

  const Context& context() const { return context_; }

 protected:
  virtual Buffer<uint32_t> SortedEntries() const = 0;
  virtual std::string Key(uint32_t entry) const = 0;
  // The order among entries of one key, in the same form.
  virtual std::string Order(uint32_t /*entry*/) const { return {}; }
  virtual void Write(Indexes entries, ByteWriter& out) = 0;

 private:
  bool HasHeavyEntry(uint32_t added_rows);
  void Flush(bool spilling);
  Block MakeBlock(Indexes entries, uint64_t weight);

  const Context& context_;
  MemoryGauge gauge_;
  Verdicts verdicts_;
  BlockSink* out_ = nullptr;
  uint64_t unweighed_rows_ = 0;
};

}  // namespace quern
