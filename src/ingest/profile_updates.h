// Mixpanel's operations on profiles. Each turns the profile as it stands into a whole new one.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ingest/row_collector.h"
#include "store/transaction.h"

namespace quern {

// Names, and their values as JSON.
using JsonProperties = std::vector<std::pair<std::string, std::string>>;

struct ProfileUpdate {
  enum class Operation : uint8_t {
    kSet,
    kSetOnce,
    kAdd,
    kAppend,
    kUnion,
    kRemove,
    kUnset,
    kDelete
  };

  std::string id;
  Operation operation = Operation::kSet;
  JsonProperties operands;
  std::optional<int64_t> seen;  // UTC milliseconds for $last_seen.
  bool ignore_alias = false;
  // Whether it only fills gaps if the profile has been seen since.
  bool yields_to_later = false;
};

// In the order of their times.
std::vector<ProfileUpdate> TraitUpdates(const InputFacts& facts);

class ProfileEditor {
 public:
  // Reads the profiles that `updates` concern, and applies them in order.
  ProfileEditor(Transaction& transaction, const TimeZone& zone,
                std::span<const ProfileUpdate> updates);

  // Adds the new profiles to `rows`. Loading those replaces the old ones.
  void Collect(RowCollector& rows) const;
  // Called after that load: deletes the stored rows of deleted profiles.
  void DeleteRest();

 private:
  struct StoredRow {
    uint32_t segment;
    uint32_t row;
    uint32_t id;
    double last_seen;
  };
  struct Profile {
    uint32_t id = kNoId;
    std::vector<StoredRow> stored;  // Its own, and those of ids merged into it.
    std::optional<JsonProperties> properties;
    bool deleted = false;
  };

  Profile& Target(const ProfileUpdate& update, IdFinder& ids);
  void FindStoredRows();
  void ReadStoredProfiles();

  Transaction& transaction_;
  std::map<std::string, Profile, std::less<>> profiles_;
};

}  // namespace quern
