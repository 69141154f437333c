#include "cli/import_flags.h"

#include <fmt/format.h>
#include <malloc.h>

#include "base/process.h"
#include "base/units.h"
#include "cli/import_transform.h"
#include "cli/interrupt.h"
#include "cli/progress_bar.h"
#include "cloud/any_file_system.h"

namespace quern {

std::string HashKey() { return VariableOr("QUERN_HASH_KEY", ""); }

void DeclareWriterFlags(Flags& flags, uint64_t& memory, unsigned& threads) {
  flags.Size("--memory", "How much memory to use before spilling to disk", memory);
  flags.Count("--workers", "How many threads to use; by default one a core", threads, 1, 1024);
}

void DeclareStoringFlags(Flags& flags, ImportOptions& options) {
  flags.Text("--timezone", "ZONE", "The project's time zone, such as Asia/Tokyo", options.timezone);
  flags.Choice<TimeBasis>("--time-basis", "What a time with no offset means", options.time_basis,
                          {{"utc", TimeBasis::kUtc}, {"local", TimeBasis::kLocal}});
  flags.List("--drop", "PROPERTY", "Leave this property out; repeatable", options.drop);
  flags.List("--hash", "PROPERTY", "Store only this property's hash; repeatable", options.hash);
  options.hash_key = HashKey();
  flags.Switch("--skip-bad-rows", "Leave out rows that cannot be read", options.skip_bad_rows);
  flags.Add({"--no-merge-ids", "", "Do not follow the identity links that events carry",
             [&](const std::string&) { options.merge_ids = false; }});
  flags.Add({"--merge-ids", "", "Follow them again",
             [&](const std::string&) { options.merge_ids = true; }});
}

void DeclareImportFlags(Flags& flags, ImportOptions& options) {
  DeclareStoringFlags(flags, options);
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
  flags.Text("--transform", "FILE", "A script whose transform(record) gives events",
             options.transform_file);
}

ImportSummary ImportWithProgress(const std::string& directory,
                                 const std::vector<std::string>& paths, ImportOptions options) {
  // By default, malloc gives each large buffer back to the kernel, which must clear the next one,
  // and a thread cannot use what another has freed.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  if (options.transform_file)
    options.transform = LoadTransform(*options.transform_file, options.memory);
  ProgressBar bar;
  options.progress = [&](const ImportProgress& progress) {
    ThrowIfInterrupted();
    bar.Update(fmt::format("{} {} rows", progress.writing ? "storing" : "read",
                           FormatCount(progress.rows)),
               progress.bytes, progress.total_bytes);
  };
  ImportSummary summary = Import(AnyFileSystem(), directory, paths, options);
  malloc_trim(0);  // A query may follow.
  return summary;
}

}  // namespace quern
