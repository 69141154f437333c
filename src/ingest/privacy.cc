#include "ingest/privacy.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "ingest/scrubber.h"
#include "store/small_file.h"

namespace quern {
namespace {

using Names = std::vector<std::string>;

std::string KeyCheck(const std::string& key) { return HashText("quern", key).substr(0, 8); }

// Returns whether any was new.
bool AddNames(const Names& more, Names& names) {
  const size_t before = names.size();
  for (const std::string& name : more) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names.size() > before;
}

Value ListOf(const Names& names) {
  Value::Array items;
  for (const std::string& name : names) items.push_back(Value::String(name));
  return Value::MakeArray(std::move(items));
}

}  // namespace

PrivacyRules::PrivacyRules(FileSystem& fs, const std::string& directory)
    : fs_(fs), path_(directory + "/privacy.json") {
  if (!fs.Status(path_)) return;
  const std::unique_ptr<MappedFile> file = fs.Map(path_);
  try {
    const Value rules = ParseJson(file->bytes());
    const Value drop = rules.Member("drop");
    const Value hash = rules.Member("hash");
    for (const Value& name : drop.items()) drop_.push_back(name.text());
    for (const Value& name : hash.items()) hash_.push_back(name.text());
    key_check_ = rules.Member("key_check").text();
  } catch (const std::exception&) {
    throw Error(ErrorCode::kCorrupt,
                "{} is damaged. Remove it, and import again with --drop and --hash", path_);
  }
}

void PrivacyRules::Apply(ImportOptions& options) const {
  if (!hash_.empty() && key_check_ != KeyCheck(options.hash_key)) {
    throw Error(ErrorCode::kUsage, "this store was hashed with {} $QUERN_HASH_KEY",
                key_check_ == KeyCheck("") ? "no"
                : options.hash_key.empty() ? "a key. Set it in"
                                           : "another");
  }
  AddNames(drop_, options.drop);
  AddNames(hash_, options.hash);
}

void PrivacyRules::RequireHashes(const ImportOptions& options) const {
  if (Names given = options.hash; !AddNames(hash_, given)) return;
  throw Error(ErrorCode::kUsage,
              "this store was imported with --hash '{}'. Give that again, or --as-is if the input "
              "is hashed already",
              fmt::join(hash_, "' --hash '"));
}

void PrivacyRules::Remember(const ImportOptions& options) {
  if (hash_.empty()) key_check_ = KeyCheck(options.hash_key);
  const bool drops_more = AddNames(options.drop, drop_);
  if (!AddNames(options.hash, hash_) && !drops_more) return;
  const Value rules = Value::MakeObject(
      {{"drop", ListOf(drop_)}, {"hash", ListOf(hash_)}, {"key_check", Value::String(key_check_)}});
  ReplaceFile(fs_, path_, ToJson(rules) + '\n');
}

}  // namespace quern
