#include <fmt/format.h>

#include "base/datetime.h"
#include "base/units.h"
#include "ingest/import.h"

namespace quern {
namespace {

std::string Counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", FormatCount(count), noun, count == 1 ? "" : "s");
}

}  // namespace

std::string ImportSummary::Text() const {
  std::string text = fmt::format("Read {} from {}: {}", Counted(rows, "row"),
                                 Counted(files, "file"), Counted(events, "new event"));
  if (profiles > 0) text += ", " + Counted(profiles, "new or changed profile");
  text += fmt::format(", {}, {} rejected", Counted(duplicates, "duplicate"), FormatCount(rejected));
  if (links > 0) text += ", " + Counted(links, "identity link");
  text += ".\n";
  if (first_time && last_time) {
    text += fmt::format("The events run from {} to {} ({}).\n", FormatDateTime(*first_time),
                        FormatDateTime(*last_time), timezone);
  }
  for (const std::string& note : notes) text += note + '\n';
  return text;
}

}  // namespace quern
