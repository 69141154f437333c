#include "exec/stages/sort_shuffle.h"

#include <cmath>
#include <queue>

#include "exec/columns/cargo.h"
#include "exec/columns/ordering.h"
#include "store/indexes.h"

namespace quern {
namespace {

class SortShuffle : public Shuffle {
 public:
  SortShuffle(Context& context, const Shape& key, bool descending, const Shape& elements,
              uint64_t wanted)
      : Shuffle(context),
        key_column_(key.column),
        descending_(descending),
        wanted_(wanted),
        keys_(context.engine(), key),
        elements_(context, elements) {}

  Shape shape() const override { return elements_.shape(); }

  void Clear(const Verdicts& /*verdicts*/) override {
    keys_.Clear();
    elements_.Clear();
    best_ = {};
  }

  void Hold(ColumnBatch& batch) override {
    if (wanted_ <= kMostShortlisted) batch = batch.Keep(Shortlist(batch.Column(key_column_)));
    if (batch.size() == 0) return;
    keys_.Append(batch.Column(key_column_));
    elements_.Append(batch);
  }

  void Merge(std::string_view block) override {
    ByteReader in(block);
    keys_.Append(ReadVector(context(), in));
    elements_.Append(in);
  }

 private:
  static constexpr uint64_t kMostShortlisted = 1 << 20;

  // Leaves out rows that `wanted_` earlier ones come before. It compares only finite numbers and
  // missing values, and keeps all other rows.
  Buffer<uint32_t> Shortlist(const Vector& keys) {
    Buffer<uint32_t> rows;
    for (uint32_t row = 0; row < keys.size(); ++row) {
      const uint32_t code = keys.code(row);
      const bool number =
          (code == kNumberCode || code == kDateCode) && std::isfinite(keys.numbers[row]);
      if (number || code <= kNullCode) {
        const double key = number ? keys.numbers[row] : -HUGE_VAL;
        const double place = descending_ ? -key : key;
        if (best_.size() == wanted_ && (best_.empty() || place >= best_.top())) continue;
        best_.push(place);
        if (best_.size() > wanted_) best_.pop();
      }
      rows.push_back(row);
    }
    return rows;
  }

  bool KeepsTies() const override { return true; }
  Buffer<uint32_t> Entries() const override { return Sequence(elements_.size()); }
  Buffer<uint32_t> SortedEntries() const override {
    Buffer<uint32_t> entries = SortRows({&keys_.rows(), 1}, descending_);
    entries.resize(std::min<uint64_t>(entries.size(), wanted_));
    return entries;
  }
  Buffer<uint64_t> Weights() const override { return Buffer<uint64_t>(elements_.size(), 1); }
  std::string Key(uint32_t entry) const override {
    return OrderedBytes(keys_.rows().At(entry), descending_);
  }

  void Write(Indexes entries, ByteWriter& out) override {
    WriteVector(context(), keys_.rows().Take(entries), out);
    elements_.Write(entries, out);
  }

  ColumnBatch Rows(Indexes entries) override {
    ColumnBatch batch(entries.size());
    elements_.Put(entries, batch);
    return batch;
  }

  uint32_t key_column_;
  bool descending_;
  uint64_t wanted_;
  ColumnStore keys_;
  Cargo elements_;
  std::priority_queue<double> best_;  // The places of the first `wanted_` so far.
};

}  // namespace

std::unique_ptr<Shuffle> MakeSortShuffle(Context& context, const Shape& key, bool descending,
                                         const Shape& elements, uint64_t wanted) {
  return std::make_unique<SortShuffle>(context, key, descending, elements, wanted);
}

}  // namespace quern
