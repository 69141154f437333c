#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "base/buffer.h"
#include "base/vector.h"
#include "store/snapshot.h"

namespace quern {

// In a list of row numbers: no row.
constexpr uint32_t kNoRow = UINT32_MAX;

// Rows of whole users. Each user has at least one row.
struct UserRuns {
  Buffer<uint32_t> users;   // Codes of Snapshot::users().
  Buffer<uint32_t> starts;  // One more than users.
};

// Some elements of a collection, as numbered columns that a Shape gives meaning to. Stored columns
// are decoded on first use. Copies are cheap and share their vectors.
class ColumnBatch {
 public:
  explicit ColumnBatch(uint32_t size = 0) : size_(size) {}
  explicit ColumnBatch(std::shared_ptr<const Rows> stored)
      : size_(stored->size()), stored_(std::move(stored)) {}

  uint32_t size() const { return size_; }

  // The result lives as long as this batch.
  const Vector& Column(uint32_t column);
  RecordCells ReadRecords(Indexes columns) const { return stored_->ReadRecords(columns); }
  // Adds a computed column.
  void Set(uint32_t column, Vector vector);

  // Any rows, in any order. The result has no users().
  ColumnBatch Select(Indexes rows) const;
  // Ascending rows.
  ColumnBatch Keep(Indexes rows) const;

  // Set on the batches of a scan by user.
  const UserRuns* users() const { return users_.get(); }
  void set_users(UserRuns users) { users_ = std::make_shared<const UserRuns>(std::move(users)); }

 private:
  struct Entry {
    uint32_t column;
    bool computed;
    std::shared_ptr<const Vector> vector;
  };

  uint32_t size_;
  std::shared_ptr<const Rows> stored_;
  std::vector<Entry> entries_;
  std::shared_ptr<const UserRuns> users_;
};

// Vector::Take, for a table that is small enough to be in the cache.
Vector TakeFromTable(const Vector& table, Indexes rows);

// Like Vector::Take, but kNoRow gives undefined.
Vector TakeOrUndefined(const Vector& vector, Indexes rows);

// True where `rows` has a row, and false at kNoRow.
Vector Presence(Indexes rows);

// Whether some row may be an array or an object.
bool HasNested(const Vector& vector);

}  // namespace quern
