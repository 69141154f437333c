#include "ingest/scrubber.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>

#include "ingest/cell_json.h"
#include "ingest/links.h"
#include "ingest/row_collector.h"

namespace quern {
namespace {

// The properties in which vendors repeat a user's ids. Hashing one hashes them all, and the ids.
constexpr auto kIdProperties = std::to_array<std::string_view>(
    {"distinct_id", "distinct_ids", "distinct_id_before_identity", "user_id", "device_id", "userid",
     "anonymousid", "anonymous_id", "anon_id", "anon_distinct_id", "identified_id", "person_id",
     "previousid", "previous_id"});

bool IsIdProperty(std::string_view name) {
  return std::ranges::find(kIdProperties, name) != kIdProperties.end();
}

// Also takes off the prefix that a field gets when its name is taken.
std::string Normalised(std::string_view name) {
  for (const std::string_view prefix : {"amplitude_", "posthog_", "segment_", "ga4_", "_"}) {
    if (name != "amplitude_id") absl::ConsumePrefix(&name, prefix);
  }
  std::string plain = absl::AsciiStrToLower(name);
  std::erase(plain, '$');
  return plain;
}

}  // namespace

std::string HashText(std::string_view text, std::string_view key) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest;
  const auto* bytes = reinterpret_cast<const unsigned char*>(text.data());
  const bool done = (key.empty() ? SHA256(bytes, text.size(), digest.data())
                                 : HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
                                        bytes, text.size(), digest.data(), nullptr)) != nullptr;
  Check(done, "any bytes can be hashed");
  return absl::BytesToHexString({reinterpret_cast<char*>(digest.data()), digest.size()});
}

std::string HashId(std::string_view id, std::string_view key) {
  if (IsPlaceholderId(id)) return std::string(id);
  if (IsDecimalId(id)) id.remove_suffix(2);
  const bool device = absl::ConsumePrefix(&id, "$device:");
  return (device ? "$device:" : "") + HashText(id, key);
}

Scrubber::Scrubber(const ImportOptions& options, std::set<std::string>& used)
    : key_(options.hash_key), used_(used) {
  for (const std::string& name : options.drop) rules_.push_back({name, Normalised(name), true});
  std::optional<std::string> id_rule;
  for (const std::string& name : options.hash) {
    rules_.push_back({name, Normalised(name), false});
    if (IsIdProperty(rules_.back().path)) id_rule = name;
  }
  if (!id_rule) return;
  hashes_ids_ = true;
  used_.insert(*id_rule);
  for (const std::string_view name : kIdProperties) rules_.push_back({*id_rule, std::string(name)});
  rules_.push_back({*id_rule, "alias"});
}

const Scrubber::Rule* Scrubber::Match(std::string_view path) const {
  const auto found = std::ranges::find_if(rules_, [&](const Rule& rule) {
    std::string_view start = path;
    return absl::ConsumeSuffix(&start, rule.path) && (start.empty() || start.ends_with('.'));
  });
  return found == rules_.end() ? nullptr : &*found;
}

bool Scrubber::Drops(std::string_view name) const {
  const Rule* rule = Match(Normalised(name));
  return rule != nullptr && rule->drop;
}

bool Scrubber::MayMatchIn(std::string_view json) const {
  return absl::StrContains(json, "\\u") || std::ranges::any_of(rules_, [&](const Rule& rule) {
           return absl::StrContainsIgnoreCase(json, rule.path.substr(rule.path.rfind('.') + 1));
         });
}

std::vector<Field> Scrubber::Rewrite(std::span<const Field> fields, const std::string& parent,
                                     bool hashing, size_t depth) {
  std::vector<Field> kept;
  for (Field field : fields) {
    const std::string path = parent + Normalised(field.name);
    const Rule* rule = field.name.empty() ? nullptr : Match(path);
    if (rule != nullptr) {
      used_.insert(rule->given);
      if (!plain_id_.empty() && field.text == plain_id_ && !IsIdProperty(rule->path)) {
        throw Error(ErrorCode::kUsage,
                    "'{}' holds the same text as the user's id, which would give it away. Add "
                    "--hash distinct_id",
                    field.name);
      }
      if (rule->drop) continue;
    }
    const bool hash = hashing || rule != nullptr;
    if (!field.is(Field::Kind::kNested)) {
      if (hash && !field.nullish()) {
        field = {field.name, Field::Kind::kString, texts_.emplace_back(HashId(field.text, key_))};
      }
    } else if (hash || MayMatchIn(field.text)) {
      if (depth == parsers_.size()) parsers_.emplace_back();
      const std::vector<Field> inner =
          Rewrite(parsers_[depth].ParseMembers(field.text),
                  field.name.empty() ? parent : path + '.', hash, depth + 1);
      field.text = texts_.emplace_back(field.text[0] == '[' ? ArrayJson(inner) : ObjectJson(inner));
    }
    kept.push_back(field);
  }
  return kept;
}

void Scrubber::Scrub(std::string_view& id, std::string_view id_column,
                     std::span<const Field>& properties) {
  texts_.clear();
  if (const Rule* rule = Match(Normalised(id_column))) {
    if (rule->drop) {
      throw Error(
          ErrorCode::kUsage,
          "'{}' holds the user ids. Use --hash to hide them, or add --user '' to do without",
          id_column);
    }
    used_.insert(rule->given);
    hashes_ids_ = true;
  }
  plain_id_ = hashes_ids_ || IsPlaceholderId(id) ? "" : id;
  properties = properties_ = Rewrite(properties, "", /*hashing=*/false, 0);
  id = texts_.emplace_back(LinkedId(id));
}

std::string Scrubber::LinkedId(std::string_view id) const {
  return hashes_ids_ ? HashId(id, key_) : std::string(id);
}

}  // namespace quern
