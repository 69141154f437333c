// A store remembers --drop and --hash, so that a later write cannot let personal details in.
#pragma once

#include <string>
#include <vector>

#include "base/file_system.h"
#include "ingest/import.h"

namespace quern {

class PrivacyRules {
 public:
  // Reads those of the store in `directory`, which need not exist. `fs` outlives this.
  PrivacyRules(FileSystem& fs, const std::string& directory);

  bool empty() const { return drop_.empty() && hash_.empty(); }
  // Adds them to the options. Throws kUsage if the store was hashed with another key.
  void Apply(ImportOptions& options) const;
  // Throws kUsage unless the options hash all that the store does. Unlike dropping, hashing would
  // spoil input that has been through it before, so an import has to ask for it.
  void RequireHashes(const ImportOptions& options) const;
  // Adds those of the options to the store's. The caller holds the store's commit lock.
  void Remember(const ImportOptions& options);

 private:
  FileSystem& fs_;
  const std::string path_;
  std::vector<std::string> drop_;
  std::vector<std::string> hash_;
  std::string key_check_;  // Tells one key from another.
};

}  // namespace quern
