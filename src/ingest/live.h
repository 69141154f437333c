// Takes events and profile updates as they arrive.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file_system.h"

namespace quern {

struct LiveOptions {
  // For a new store. An existing one must have this zone, if it is set.
  std::optional<std::string> timezone;
  // Whether a thread of the writer merges small segments.
  bool compact = true;
  // Told why a round of that failed. It is tried again later.
  std::function<void(std::string_view)> on_compaction_error;
  // For what the store was imported with --hash for.
  std::string hash_key;
};

// How one request is checked.
struct WriteRules {
  // Events only: whether one without a time is refused, as by /import, or dated `now`.
  bool require_time = false;
  // Events only: the further checks of /import?strict=1.
  bool strict = false;
  // If set, a record fails unless this accepts its `token` property or its `$token`. A missing one
  // is passed as "".
  std::function<bool(std::string_view)> check_token;
  // UTC milliseconds. The default is the clock.
  std::optional<int64_t> now;
};

struct FailedRecord {
  size_t index = 0;
  std::string insert_id;
  std::string field;  // Such as "properties.time". For a token, "properties.token" or "$token".
  std::string message;
};

struct WriteResult {
  size_t accepted = 0;  // Duplicates and ignored events count too.
  std::vector<FailedRecord> failed;
};

// Any thread may call any method. Imports, queries and other writers may use the store meanwhile.
class LiveWriter {
 public:
  // Creates an empty store if `directory` holds none. `fs` outlives the writer.
  static std::unique_ptr<LiveWriter> Open(FileSystem& fs, const std::string& directory,
                                          LiveOptions options = {});
  virtual ~LiveWriter() = default;

  // `json` is one object, an array of them, or JSON lines; anything else throws kBadInput. More
  // than 2,000 records throw kSizeLimit. When these return, the valid records survive a power cut,
  // and the next Snapshot::Open sees them. After any other error, all or none of them are stored.
  // Concurrent calls share one commit. They wait while an import is in its writing phase.
  virtual WriteResult WriteEvents(std::string_view json, const WriteRules& rules) = 0;
  virtual WriteResult UpdateProfiles(std::string_view json, const WriteRules& rules) = 0;
};

}  // namespace quern
