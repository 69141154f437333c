#include "ingest/input_facts.h"

#include <algorithm>

namespace quern {

void InputFacts::SetTrait(std::string_view id, Trait trait) {
  std::vector<Trait>& known = traits[std::string(id)];
  const auto old = std::ranges::find(known, trait.name, &Trait::name);
  if (old == known.end()) {
    known.push_back(std::move(trait));
  } else if (old->time <= trait.time) {
    *old = std::move(trait);
  }
}

void InputFacts::Merge(InputFacts later) {
  vendors.merge(later.vendors);
  has_plain_ids |= later.has_plain_ids;
  has_user_column |= later.has_user_column;
  lacks_user_column |= later.lacks_user_column;
  forgotten_rows += later.forgotten_rows;
  scrubbed.merge(later.scrubbed);
  for (const auto& [day, events] : later.table_days) table_days[day] += events;
  for (auto& [id, some] : later.traits) {
    for (Trait& trait : some) SetTrait(id, std::move(trait));
  }
  if (later.timezone) timezone = later.timezone;
  if (later.merge_ids) merge_ids = later.merge_ids;
}

}  // namespace quern
