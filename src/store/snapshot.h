// How queries read a store.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/file_system.h"
#include "base/vector.h"
#include "store/record_cells.h"
#include "store/row_tests.h"

namespace quern {

enum class Table : uint8_t { kEvents, kPeople };

// A column of a table. Properties follow the fixed fields, in the order of Snapshot::properties.
enum ColumnId : uint32_t {  // NOLINT(performance-enum-size): properties extend the range.
  // The canonical id, as a code of Snapshot::users(). Undefined for an event without an id.
  kUserColumn,
  // Shifted milliseconds. For a profile, $last_seen, or 0.
  kTimeColumn,
  kNameColumn,      // Events only.
  kSamplingColumn,  // Events only. 1 unless the import gave a sampling factor.
  kFirstProperty,
};

// What a column can hold in this snapshot. Replaced rows may still be counted.
struct ColumnInfo {
  std::string name;
  uint64_t nulls = 0;
  uint64_t booleans = 0;
  uint64_t numbers = 0;
  uint64_t dates = 0;          // Strings that ParseDateTime accepts. They are read as kDateCode.
  uint64_t strings = 0;        // All other strings.
  uint64_t nested = 0;         // Arrays and objects. They are read as extras of kind kJson.
  uint64_t loose_strings = 0;  // How many of `strings` are read as extras.

  uint64_t count() const { return nulls + booleans + numbers + dates + strings + nested; }
};

// A list of stored rows. Nothing is decoded, or checksummed, before it is read. Reading damaged
// data throws kCorrupt. The list stays valid as long as its snapshot.
class Rows {
 public:
  virtual ~Rows() = default;

  virtual uint32_t size() const = 0;

  // A missing property is undefined. Vectors of one column always have the same dictionary.
  virtual Vector Read(uint32_t column) const = 0;

  // The values of some properties, whose `columns` ascend. The cost follows the number of values,
  // not rows times columns.
  virtual RecordCells ReadRecords(Indexes columns) const = 0;

  // The rows at `positions`, in that order, repeats allowed.
  virtual std::unique_ptr<Rows> Select(Indexes positions) const = 0;
};

struct Scan {
  Table table = Table::kEvents;

  // Events only: from <= shifted time < to.
  int64_t from = std::numeric_limits<int64_t>::min();
  int64_t to = std::numeric_limits<int64_t>::max();
  // Events only: if set, keep only these event names. This never moves the edges of splits or of
  // batches, on which the last bits of a result can depend.
  std::optional<std::vector<std::string>> names;
  // Events only: keep only the rows that pass. This moves no edge either.
  RowTests tests;

  // Whether batches hold whole users, in the order of Snapshot::users(), with each user's events
  // by time and then by arrival. Events without an id come first, as one user. Otherwise events
  // come in storage order, which is cheaper. Profiles always come in user order.
  bool by_user = false;
  // With by_user, for events: rows that fail these may be left out, but for each user's first.
  RowTests needed;
  // With by_user, for events: if set, it is called once for each batch, with RowBatch's range of
  // codes, and gives those whose rows are wanted.
  std::function<Buffer<uint32_t>(uint32_t first_user, uint32_t end_user)> choose_users;

  // The usual number of stored rows behind a batch. A user is never cut to keep to it.
  uint32_t batch_rows = 8192;
  // The usual number behind a split. 0 means a sixteenth of the scan, within 64K to 2M.
  uint64_t split_rows = 0;
};

// A part of a scan that one task reads. Splits depend only on the snapshot and the scan.
struct Split {
  uint64_t begin = 0;  // The meaning of these two is the store's own.
  uint64_t end = 0;
  uint64_t rows = 0;  // An estimate, for progress.
};

struct RowBatch {
  // May be empty.
  std::unique_ptr<Rows> rows;

  // The rest is set only by a by_user scan of events.
  // The code of each user who has rows here, and where their rows start; then a final rows->size().
  Buffer<uint32_t> users;
  Buffer<uint32_t> starts;
  // The codes that this batch answers for. Over all splits these ranges follow each other and
  // cover every code, so that a join finds the profiles that have no events.
  uint32_t first_user = 0;
  uint32_t end_user = 0;
};

class Cursor {
 public:
  virtual ~Cursor() = default;
  virtual std::optional<RowBatch> Next() = 0;
};

// The store at one commit. Later imports are invisible to it, and it keeps its files alive.
// One thread at a time may use a snapshot and what it hands out.
class Snapshot {
 public:
  // The latest commit. Throws kUsage if `directory` holds no store. `fs` outlives the snapshot.
  static std::shared_ptr<const Snapshot> Open(FileSystem& fs, const std::string& directory);
  // The commit that another snapshot's token names. That one, in any process, must still be open.
  static std::shared_ptr<const Snapshot> Open(FileSystem& fs, const std::string& directory,
                                              std::string_view token);
  virtual ~Snapshot() = default;

  // Equal tokens mean equal data.
  virtual std::string token() const = 0;

  // Live rows, or an upper bound.
  virtual uint64_t rows(Table table) const = 0;

  // The zone whose wall clock shifted times are on.
  virtual const std::string& timezone() const = 0;
  // The shifted time of the latest event, which may since have been replaced.
  virtual std::optional<int64_t> last_time() const = 0;

  // In the order in which the store first saw them. Entry i is column kFirstProperty + i.
  virtual const std::vector<ColumnInfo>& properties(Table table) const = 0;
  // The index in properties(), which is not the column.
  virtual std::optional<uint32_t> FindProperty(Table table, std::string_view name) const = 0;

  // The canonical ids of both tables, sorted.
  virtual const Dictionary& users() const = 0;
  // What Read(column) puts in Vector::dictionary, which may be null. Event names always have one,
  // and are never extras.
  virtual const Dictionary* dictionary(Table table, uint32_t column) const = 0;
  virtual const Dictionary& FindDictionary(uint32_t id) const = 0;

  // In scan order. There is always at least one.
  virtual std::vector<Split> Splits(const Scan& scan) const = 0;
  virtual std::unique_ptr<Cursor> Read(const Scan& scan, const Split& split) const = 0;

  // The profiles of the user codes in [first_user, end_user), in that order, at most one each.
  virtual std::unique_ptr<Rows> Profiles(uint32_t first_user, uint32_t end_user) const = 0;
};

}  // namespace quern
