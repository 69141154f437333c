#include "ingest/forgotten.h"

#include <algorithm>
#include <map>

#include "base/bytes.h"
#include "base/datetime.h"
#include "ingest/rejected_rows.h"
#include "ingest/time_zone.h"
#include "store/hash.h"
#include "store/small_file.h"

namespace quern {
namespace {

std::string PathIn(const StoreDirectory& directory) { return directory.path() + "/forgotten"; }

}  // namespace

ForgottenUsers::ForgottenUsers(const StoreDirectory& directory) {
  const std::string path = PathIn(directory);
  if (!directory.fs().Status(path)) return;
  const std::unique_ptr<MappedFile> file = directory.fs().Map(path);
  const std::optional<std::string_view> bytes = WithoutChecksum(file->bytes());
  if (!bytes) {
    throw Error(ErrorCode::kCorrupt,
                "{} is damaged. Restore it, or remove it to let erased users be imported again",
                path);
  }
  list_ = Decode<List>(*bytes);
}

bool ForgottenUsers::Covers(std::string_view id, int64_t time, bool wall_clock) const {
  const uint64_t hash = HashBytes(id);
  const auto found = std::ranges::lower_bound(list_.hashes, hash);
  if (found == list_.hashes.end() || *found != hash) return false;
  const int64_t erased = list_.times.at(found - list_.hashes.begin());
  return time <= erased + (wall_clock ? list_.wall_clock_lead : 0) || time > CurrentTime() + kDayMs;
}

void ForgottenUsers::Add(const StoreDirectory& directory, std::span<const std::string> ids) {
  const int64_t now = CurrentTime();
  std::map<uint64_t, int64_t> all;
  for (size_t i = 0; i < list_.hashes.size(); ++i) all[list_.hashes[i]] = list_.times.at(i);
  for (const std::string& id : ids) all[HashBytes(id)] = now;
  const TimeZone zone(Version::Require(directory).manifest.timezone);
  list_ = {.wall_clock_lead = int64_t{zone.OffsetAtInstant(now)} * 1000};
  for (const auto& [hash, time] : all) {
    list_.hashes.push_back(hash);
    list_.times.push_back(time);
  }
  ReplaceFile(directory.fs(), PathIn(directory), WithChecksum(Encode(list_)));
}

Erased ForgetUsers(const StoreDirectory& directory, std::span<const std::string> ids,
                   const Resources& resources, const std::function<void()>& poll) {
  // Once the erasure commits, nothing else knows which ids were merged with these.
  const auto remember = [&](std::span<const std::string> found) {
    ForgottenUsers(directory).Add(directory, found);
  };
  Erased erased = EraseUsers(directory, ids, resources, poll, remember);
  std::vector<std::string> mentioned = erased.ids;
  mentioned.insert(mentioned.end(), ids.begin(), ids.end());
  EraseRejectedRows(directory, mentioned);
  return erased;
}

}  // namespace quern
