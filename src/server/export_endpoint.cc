#include "server/export_endpoint.h"

#include <limits>

#include "base/datetime.h"
#include "ingest/export.h"
#include "server/row_selection.h"

namespace quern {
namespace {

constexpr uint64_t kMaxLimit = 100'000;

struct EventExport {
  int64_t from = 0;  // UTC milliseconds: from <= time < to.
  int64_t to = 0;
  std::optional<std::vector<std::string>> names;
  Selector where;
  uint64_t limit = 0;
  EventFormat format;
};

int64_t DateField(const Fields& fields, std::string_view name) {
  if (const std::optional<int64_t> day = ParseDate(fields[name])) return *day;
  throw HttpError(400, fields[name].empty()
                           ? fmt::format("Missing required parameter: {}", name)
                           : fmt::format("{} must be a date of the form YYYY-MM-DD", name));
}

EventExport ParseExport(const Fields& fields) {
  EventExport wanted = {
      .from = DateField(fields, "from_date"),
      .to = DateField(fields, "to_date") + kDayMs,
      .names = ListField(fields, "event"),
      .where = ParseSelector(fields["where"], SelectorScope::kEvent),
      .limit =
          CountField(fields, "limit", kMaxLimit).value_or(std::numeric_limits<uint64_t>::max()),
      .format = {.time_in_ms = fields.IsOn("time_in_ms")}};
  if (wanted.from >= wanted.to) throw HttpError(400, "from_date is after to_date");
  if (wanted.names && wanted.names->empty()) wanted.names.reset();
  return wanted;
}

Buffer<uint32_t> WantedRows(const Snapshot& snapshot, const Rows& rows, const EventExport& wanted) {
  Buffer<uint32_t> positions = MatchingRows(snapshot, Table::kEvents, rows, wanted.where);
  const Buffer<double> times = UtcTimes(rows);
  std::erase_if(positions, [&](uint32_t row) {
    const auto time = static_cast<int64_t>(times[row]);
    return time < wanted.from || time >= wanted.to;
  });
  return positions;
}

void WriteExport(const Snapshot& snapshot, const EventExport& wanted, BodyPipe& body,
                 const std::function<void()>& check) {
  // A scan goes by shifted time, which is less than a day from UTC.
  const Scan scan = {.from = wanted.from - kDayMs, .to = wanted.to + kDayMs, .names = wanted.names};
  uint64_t left = wanted.limit;
  for (const Split& split : snapshot.Splits(scan)) {
    const std::unique_ptr<Cursor> cursor = snapshot.Read(scan, split);
    while (const std::optional<RowBatch> batch = cursor->Next()) {
      check();
      Buffer<uint32_t> positions = WantedRows(snapshot, *batch->rows, wanted);
      if (positions.size() > left) positions.resize(left);
      ExportEvents(*batch->rows->Select(positions), wanted.format, [&](std::string_view event) {
        body.Write(event);
        body.Write("\n");
      });
      left -= positions.size();
      if (left == 0) return;
    }
  }
}

}  // namespace

HttpResponse AnswerExport(Service& service, HttpRequest& request) {
  ReadFields(request);
  const auto write = [&service, wanted = ParseExport(request.fields)](
                         BodyPipe& body, const std::function<void()>& check) {
    WriteExport(*Snapshot::Open(LocalFileSystem(), service.options.store), wanted, body, check);
  };
  return service.Read(request, kTextType, write);
}

}  // namespace quern
