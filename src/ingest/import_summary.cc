#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/datetime.h"
#include "base/display.h"
#include "base/units.h"
#include "ingest/import.h"

namespace quern {

void ImportSummary::Add(const ImportSummary& later) {
  for (const auto count :
       {&ImportSummary::files, &ImportSummary::rows, &ImportSummary::events,
        &ImportSummary::profiles, &ImportSummary::duplicates, &ImportSummary::rejected,
        &ImportSummary::forgotten, &ImportSummary::links}) {
    this->*count += later.*count;
  }
  if (!first_time || (later.first_time && later.first_time < first_time)) {
    first_time = later.first_time;
  }
  last_time = std::max(last_time, later.last_time);
  timezone = later.timezone;
  for (const std::string& note : later.notes) {
    if (std::ranges::find(notes, note) == notes.end()) notes.push_back(note);
  }
  // A name to drop or hash may be missing from the events, and be found in the profiles.
  const std::vector<std::string> all = notes;
  std::erase_if(notes, [&](const std::string& note) {
    const std::string found = absl::StrReplaceAll(
        note, {{" nothing for '", " '"}, {"': no row has such a property.", "'."}});
    return found != note && std::ranges::count(all, found) > 0;
  });
}

std::string ImportSummary::Text() const {
  std::string text = fmt::format(
      "Read {} from {}: {} kept, {}, {} rejected.\nStored {} and {}. {} merged by identity "
      "links.\n",
      Counted(rows, "row"), Counted(files, "file"),
      FormatCount(rows - duplicates - rejected - forgotten), Counted(duplicates, "duplicate"),
      FormatCount(rejected), Counted(events, "new event"),
      Counted(profiles, "new or changed profile"), Counted(links, "user"));
  if (forgotten > 0) {
    text += fmt::format("Left out {} of forgotten users.\n", Counted(forgotten, "row"));
  }
  if (first_time && last_time) {
    text += fmt::format("The events run from {} to {} ({}).\n", FormatDateTime(*first_time),
                        FormatDateTime(*last_time), timezone);
  }
  for (const std::string& note : notes) text += EscapeControls(note, "\n") + '\n';
  return text;
}

}  // namespace quern
