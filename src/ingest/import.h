// Reads files of events, profiles and identity mappings into a store.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/file_system.h"

namespace quern {

class ForgottenUsers;

// What a time means when its text names no offset.
enum class TimeBasis : uint8_t {
  kUtc,
  kLocal,  // The wall clock of the store's time zone.
};

enum class EpochUnit : uint8_t { kSeconds, kMilliseconds, kMicroseconds, kNanoseconds };

enum class DateOrder : uint8_t { kDayFirst, kMonthFirst };

struct ImportProgress {
  uint64_t rows = 0;
  uint64_t bytes = 0;        // Read so far, before unpacking.
  uint64_t total_bytes = 0;  // 0 if unknown.
  bool writing = false;      // All input is read, and the store is being written.
};

// Runs the user's function on each item of a JSON array. Gives a line of JSON for each: an array of
// records, or a string that says why it failed. Any thread may call it.
using RecordTransform = std::function<std::string(const std::string& records)>;

// What is unset here is worked out from the input.
struct ImportOptions {
  // An IANA name. The first import fixes a store's zone, which is UTC by default.
  std::optional<std::string> timezone;
  std::optional<TimeBasis> time_basis;
  std::optional<EpochUnit> epoch_unit;
  std::optional<DateOrder> date_order;
  // Whether the store follows the identity links that events carry. The store remembers this.
  std::optional<bool> merge_ids;
  bool skip_bad_rows = false;
  bool keep_bad_rows = false;  // In a file in the store's folder.
  // An iconv name, for text that is not UTF-8 and has no byte-order mark.
  std::optional<std::string> encoding;

  // For plain files.
  std::optional<std::string> event_column;
  std::optional<std::string> event_name;  // The name of every event.
  std::optional<std::string> user_column;
  std::optional<std::string> time_column;
  bool people = false;  // Rows are profiles.

  std::optional<std::string> transform_file;  // For the caller, who makes `transform` of it.
  RecordTransform transform;
  // Properties to leave out, and to replace by their hashes. See scrubber.h.
  std::vector<std::string> drop;
  std::vector<std::string> hash;
  std::string hash_key;
  bool as_is = false;  // Leaves out what the store remembers of those. See privacy.h.
  // Whose old rows to leave out. Import takes the store's, unless `restore_forgotten` is set.
  std::shared_ptr<const ForgottenUsers> forgotten;
  bool restore_forgotten = false;
  bool whole_days = false;                // Whether each daily table comes whole. See table_days.h.
  std::optional<std::string> input_name;  // For messages, in place of the paths.

  uint64_t memory = 0;   // Bytes. 0 means a quarter of the machine's.
  unsigned threads = 0;  // 0 means one for each core.

  // Called often, from any thread but never from two at once. It may throw to cancel the import.
  std::function<void(const ImportProgress&)> progress;
};

struct ImportSummary {
  uint64_t files = 0;
  uint64_t rows = 0;        // Read, whatever became of them.
  uint64_t events = 0;      // New to the store.
  uint64_t profiles = 0;    // New or changed.
  uint64_t duplicates = 0;  // Rows that repeat or replace another.
  uint64_t rejected = 0;
  uint64_t forgotten = 0;  // Rows of users who have been erased.
  uint64_t links = 0;      // Ids newly joined to another.

  // Of the events read, in shifted milliseconds.
  std::optional<int64_t> first_time;
  std::optional<int64_t> last_time;
  std::string timezone;

  // Sentences on what was worked out: the time basis, the columns taken, the first bad rows.
  std::vector<std::string> notes;

  // Makes this the summary of a later import too.
  void Add(const ImportSummary& later);
  // A few lines for a person, each ending in a newline.
  std::string Text() const;
};

// Adds all of `paths` to the store in `directory`, which is created if need be. A path is a file, a
// folder, or "-" for standard input. Once this returns, the data survives a power cut. If it
// throws, the store holds none of the input and no file is left behind; only after a kIo error in
// the very last step may it hold all of it. Any number of imports and queries may run at once.
ImportSummary Import(FileSystem& fs, const std::string& directory,
                     const std::vector<std::string>& paths, const ImportOptions& options);

}  // namespace quern
