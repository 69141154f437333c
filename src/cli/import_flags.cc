#include "cli/import_flags.h"

#include <fmt/format.h>
#include <malloc.h>

#include "base/units.h"
#include "cli/interrupt.h"
#include "cli/progress_bar.h"

namespace quern {

void DeclareImportFlags(Flags& flags, ImportOptions& options) {
  flags.Text("--timezone", "ZONE", "The project's time zone, such as Asia/Tokyo", options.timezone);
  flags.Choice<TimeBasis>("--time-basis", "What a time with no offset means", options.time_basis,
                          {{"utc", TimeBasis::kUtc}, {"local", TimeBasis::kLocal}});
  flags.Choice<EpochUnit>("--epoch-unit", "The unit of times that are numbers", options.epoch_unit,
                          {{"s", EpochUnit::kSeconds},
                           {"ms", EpochUnit::kMilliseconds},
                           {"us", EpochUnit::kMicroseconds},
                           {"ns", EpochUnit::kNanoseconds}});
  flags.Choice<DateOrder>("--date-order", "How to read a date such as 03/04/2024",
                          options.date_order,
                          {{"dmy", DateOrder::kDayFirst}, {"mdy", DateOrder::kMonthFirst}});
  flags.Text("--event", "COLUMN", "The column that names each event", options.event_column);
  flags.Text("--event-name", "TEXT", "The name of every event", options.event_name);
  flags.Text("--user", "COLUMN", "The column of user ids", options.user_column);
  flags.Text("--time", "COLUMN", "The column of times", options.time_column);
  flags.Switch("--people", "The rows are profiles, not events", options.people);
  flags.Text("--encoding", "NAME", "The text's encoding, if it is not UTF-8", options.encoding);
  flags.Switch("--skip-bad-rows", "Leave out rows that cannot be read", options.skip_bad_rows);
  flags.Add({"--no-merge-ids", "", "Do not follow the identity links that events carry",
             [&](const std::string&) { options.merge_ids = false; }});
  flags.Add({"--merge-ids", "", "Follow them again",
             [&](const std::string&) { options.merge_ids = true; }});
}

ImportSummary ImportWithProgress(const std::string& directory,
                                 const std::vector<std::string>& paths, ImportOptions options) {
  // By default, malloc gives each large buffer back to the kernel, which must clear the next one.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  ProgressBar bar;
  options.progress = [&](const ImportProgress& progress) {
    ThrowIfInterrupted();
    bar.Update(fmt::format("{} {} rows", progress.writing ? "storing" : "read",
                           FormatCount(progress.rows)),
               progress.bytes, progress.total_bytes);
  };
  return Import(LocalFileSystem(), directory, paths, options);
}

}  // namespace quern
