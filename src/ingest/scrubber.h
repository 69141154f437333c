// --drop and --hash.
#pragma once

#include <deque>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/json_reader.h"
#include "ingest/import.h"

namespace quern {

// In hexadecimal: SHA-256, or with a key HMAC-SHA-256.
std::string HashText(std::string_view text, std::string_view key);
// The same, but $device:ID keeps its prefix, and a placeholder stays what it is.
std::string HashId(std::string_view id, std::string_view key);

// A name matches in any letter case, with or without a $, and at any depth. One with dots also
// matches the end of a path.
class Scrubber {
 public:
  // The names that match something are added to `used`.
  Scrubber(const ImportOptions& options, std::set<std::string>& used);

  // Rewrites a row. The results last until the next call. Throws kUsage if the id would give away
  // what is to be hidden.
  void Scrub(std::string_view& id, std::string_view id_column, std::span<const Field>& properties);
  // An id in a link.
  std::string LinkedId(std::string_view id) const;
  bool Drops(std::string_view name) const;

 private:
  struct Rule {
    std::string given;
    std::string path;  // Normalised.
    bool drop;
  };

  const Rule* Match(std::string_view path) const;
  bool MayMatchIn(std::string_view json) const;
  // `parent` is empty, or a path and a dot. `hashing` is set inside a value that is hashed whole.
  std::vector<Field> Rewrite(std::span<const Field> fields, const std::string& parent, bool hashing,
                             size_t depth);

  std::vector<Rule> rules_;
  const std::string key_;
  std::set<std::string>& used_;
  bool hashes_ids_ = false;
  std::string_view plain_id_;             // Of the row, unless it is hashed.
  std::deque<JsonRecordParser> parsers_;  // By depth.
  std::deque<std::string> texts_;
  std::vector<Field> properties_;
};

}  // namespace quern
