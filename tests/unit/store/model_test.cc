// Random imports, live writes, links and compactions, compared with a plain list of events.
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <map>

#include "base/datetime.h"
#include "ingest/live.h"
#include "store/compaction.h"
#include "store/indexes.h"
#include "unit/store/contents.h"

namespace quern {
namespace {

constexpr int64_t kStart = 1'706'659'200'000;  // The last day of January 2024.

struct Event {
  std::string name;
  std::string id;
  int64_t time;
  std::map<std::string, std::string> properties;  // As JSON.

  bool operator==(const Event&) const = default;
  std::string Get(const std::string& key) const {
    return properties.contains(key) ? properties.at(key) : "";
  }
  std::string Json() const {
    std::string more;
    for (const auto& [key, value] : properties) {
      more += fmt::format(R"({}"{}":{})", more.empty() ? "" : ",", key, value);
    }
    return RawEvent(name, id, time, more);
  }
};

struct Model {
  std::vector<Event> events;  // By arrival.
  std::map<std::string, std::string> devices;
  std::map<std::string, std::string> mapping;

  std::string Canonical(const std::string& id) const {
    if (mapping.contains(id)) return mapping.at(id);
    return devices.contains(id) ? Canonical(devices.at(id)) : id;
  }

  void AddKeyed(const Event& event, const std::vector<Event>& file) {
    const auto same = [&](const Event& other) {
      return other.name == event.name && other.id == event.id && other.time == event.time &&
             other.Get("$insert_id") == event.Get("$insert_id");
    };
    const auto processed = [](const Event& other) { return other.Get("mp_processing_time_ms"); };
    for (const Event& other : file) {
      if (same(other) &&
          std::pair(processed(other), &other) > std::pair(processed(event), &event)) {
        return;
      }
    }
    const auto old = std::ranges::find_if(events, same);
    if (old != events.end() && (*old == event || processed(*old) > processed(event))) return;
    if (old != events.end()) events.erase(old);
    events.push_back(event);
  }

  void Add(const std::vector<Event>& file, bool live) {
    for (auto event = file.begin(); event != file.end(); ++event) {
      if (!event->Get("$insert_id").empty()) {
        AddKeyed(*event, file);
      } else if (live ||
                 std::count(file.begin(), event + 1, *event) > std::ranges::count(events, *event)) {
        events.push_back(*event);
      }
    }
    std::vector<Event> by_time = file;
    std::ranges::stable_sort(by_time, {}, &Event::time);
    for (const Event& event : by_time) {
      const std::string device = event.Get("$device_id");
      if (!device.empty()) devices.emplace("$device:" + device.substr(1, 2), event.id);
    }
  }

  Lines Expected(const Scan& scan) const {
    std::vector<Event> kept;
    for (Event event : events) {
      if (event.time < scan.from || event.time >= scan.to) continue;
      if (scan.names && std::ranges::count(*scan.names, event.name) == 0) continue;
      event.id = Canonical(event.id);
      kept.push_back(event);
    }
    std::ranges::stable_sort(kept, {}, [](const Event& e) { return std::pair(e.id, e.time); });
    Lines lines;
    for (const Event& event : kept) {
      lines.push_back(
          fmt::format("{} {} {}", event.id.empty() ? "-" : event.id, event.name, event.time));
      for (const auto& [key, value] : event.properties) {
        lines.back() += fmt::format(" {}={}{}", key, value.starts_with("\"2024") ? "@" : "", value);
      }
    }
    return lines;
  }
};

class ModelTest : public testing::TestWithParam<int> {
 protected:
  size_t Below(size_t limit) { return random_() % limit; }
  std::string OneOf(const Lines& choices) { return choices[Below(choices.size())]; }
  int64_t RandomTime() {
    return kStart + static_cast<int64_t>(Below(6) * Below(8) * kDayMs + Below(2));
  }
  std::string User() { return fmt::format("u{}", Below(12)); }
  std::string Device() { return fmt::format("d{}", Below(10)); }

  Event RandomEvent() {
    if (!sent_.empty() && Below(5) == 0) {
      Event again = sent_[Below(sent_.size())];
      if (Below(2) == 0) again.properties["mp_processing_time_ms"] = OneOf({"1", "2", "3"});
      return again;
    }
    Event event = {fmt::format("e{}", Below(12)),
                   OneOf({User(), User(), "$device:" + Device(), ""}), RandomTime()};
    if (Below(4) > 0) event.properties["$insert_id"] = fmt::format("\"{}\"", Below(3));
    if (Below(3) > 0) event.properties["price"] = OneOf({"1", "2.5", "-70000", "1e+30", "0.001"});
    if (Below(2) > 0) {
      event.properties["mixed"] =
          OneOf({"null", "true", "false", "7", R"("7")", R"("")", R"({"a":[1]})",
                 R"("2024-01-01T00:00:00.000Z")", '"' + std::string(1100, 'x') + '"'});
    }
    if (Below(3) == 0)
      event.properties[fmt::format("rare{}", Below(5))] = OneOf({"3", R"("r")", "[]"});
    if (event.id.starts_with('u') && Below(12) == 0) {
      // Each user has a millisecond of their own, so that which was first is never in doubt.
      event.time += 10 + std::stoi(event.id.substr(1));
      event.properties["$device_id"] = '"' + Device() + '"';
      event.properties["$user_id"] = '"' + event.id + '"';
    }
    return sent_.emplace_back(event);
  }

  void Write(bool live) {
    std::vector<Event> file(1 + Below(live ? 8 : 60));
    std::string text;
    for (Event& event : file) text += (event = RandomEvent()).Json();
    model_.Add(file, live);
    if (live) {
      writer_->WriteEvents(text, {});
    } else {
      ImportTexts(disk_, {text}, {.memory = Below(2) == 0 ? 1U : 0U, .threads = 2});
    }
  }

  void Step() {
    const size_t choice = Below(12);
    if (choice < 9) return Write(/*live=*/choice < 6);
    if (choice == 9) {
      const std::string id = OneOf({User(), "$device:" + Device()});
      model_.mapping[id] = OneOf({"a", "u5x", "z"});
      ImportTexts(disk_, {fmt::format(R"({{"distinct_id":"{}","resolved_distinct_id":"{}"}})", id,
                                      model_.mapping[id])});
    } else if (choice == 10) {
      Compact({disk_, kStore}, static_cast<Effort>(Below(3)), Resources::Of(0, 2), [] {});
    } else {
      writer_ = LiveWriter::Open(disk_, kStore, {.compact = false});
    }
  }

  Scan RandomScan() {
    Scan scan = {.by_user = Below(3) > 0,
                 .batch_rows = Below(2) == 0 ? 2U : 1 + static_cast<uint32_t>(Below(300)),
                 .split_rows = Below(2) * (1 + Below(40))};
    if (Below(2) == 0) scan.from = RandomTime();
    if (Below(2) == 0) scan.to = RandomTime();
    if (Below(3) == 0) scan.names.emplace();
    for (size_t i = scan.names ? Below(14) : 0; i > 0; --i) {
      scan.names->push_back(fmt::format("e{}", Below(14)));
    }
    return scan;
  }

  void ExpectSameAsDense(const Snapshot& snapshot, const Rows& rows) {
    Buffer<uint32_t> columns =
        Sequence(kFirstProperty + snapshot.properties(Table::kEvents).size());
    columns.erase(columns.begin(), columns.begin() + kFirstProperty);
    std::map<uint32_t, std::vector<Value>> sparse;
    const RecordCells records = rows.ReadRecords(columns);
    for (uint32_t row = 0; row < rows.size(); ++row) {
      for (const RecordCell& cell : records[row]) {
        sparse[kFirstProperty + cell.property].resize(rows.size());
        sparse[kFirstProperty + cell.property][row] = records.ValueOf(cell);
      }
    }
    for (const uint32_t column : columns) {
      const Vector dense = rows.Read(column);
      sparse[column].resize(rows.size());
      for (uint32_t row = 0; row < rows.size(); ++row)
        ASSERT_EQ(sparse[column][row], dense.At(row));
    }
  }

  void ExpectSelectWorks(const Snapshot& snapshot, const Rows& rows, const Lines& lines) {
    Buffer<uint32_t> positions;
    const bool ascending = Below(2) == 0;
    for (uint32_t row = 0; row < rows.size(); ++row) {
      if (Below(2) == 0) positions.push_back(ascending ? row : Below(rows.size()));
    }
    const std::unique_ptr<Rows> some = rows.Select(positions);
    Lines expected;
    for (const uint32_t position : positions) expected.push_back(lines[position]);
    ASSERT_EQ(Describe(snapshot, Table::kEvents, *some), expected);
    ExpectSameAsDense(snapshot, *some);
  }

  static void ExpectWholeUsers(const RowBatch& batch, uint32_t& next_user) {
    ASSERT_EQ(std::exchange(next_user, batch.end_user), batch.first_user);
    ASSERT_TRUE(StrictlyAscending(batch.users) && StrictlyAscending(batch.starts));
    ASSERT_EQ(batch.starts.back(), batch.rows->size());
    const Vector users = batch.rows->Read(kUserColumn);
    for (size_t i = 0; i < batch.users.size(); ++i) {
      ASSERT_TRUE(batch.users[i] >= batch.first_user && batch.users[i] < batch.end_user);
      for (uint32_t row = batch.starts[i]; row < batch.starts[i + 1]; ++row) {
        ASSERT_EQ(users.codes[row], batch.users[i]);
      }
    }
  }

  void Compare(const Snapshot& snapshot, const Model& model) {
    const Scan scan = RandomScan();
    Lines found;
    uint32_t next_user = 0;
    for (const Split& split : snapshot.Splits(scan)) {
      const std::unique_ptr<Cursor> cursor = snapshot.Read(scan, split);
      while (const std::optional<RowBatch> batch = cursor->Next()) {
        const Lines lines = Describe(snapshot, Table::kEvents, *batch->rows);
        found.insert(found.end(), lines.begin(), lines.end());
        ExpectSelectWorks(snapshot, *batch->rows, lines);
        if (scan.by_user) ExpectWholeUsers(*batch, next_user);
      }
    }
    Lines expected = model.Expected(scan);
    if (scan.by_user) {
      ASSERT_EQ(next_user, kFirstEntry + snapshot.users().size());
    } else {
      std::ranges::sort(found);
      std::ranges::sort(expected);
    }
    ASSERT_EQ(found, expected);
    ASSERT_EQ(snapshot.rows(Table::kEvents), model.events.size());
    for (const ColumnInfo& info : snapshot.properties(Table::kEvents)) {
      const auto has = [&](const Event& event) { return event.properties.contains(info.name); };
      ASSERT_EQ(info.count(), std::ranges::count_if(model.events, has)) << info.name;
    }
  }

  std::mt19937 random_{static_cast<uint32_t>(GetParam())};
  FakeDisk disk_;
  std::unique_ptr<LiveWriter> writer_ = LiveWriter::Open(disk_, kStore, {.compact = false});
  Model model_;
  std::vector<Event> sent_;
};

TEST_P(ModelTest, AgreesWithAPlainList) {
  std::deque<std::pair<std::shared_ptr<const Snapshot>, Model>> held;
  for (int step = 0; step < 30 && !HasFailure(); ++step) {
    SCOPED_TRACE(step);
    Step();
    Compare(*Snapshot::Open(disk_, kStore), model_);
    // A snapshot that has read nothing yet is still whole some commits later, also by its token.
    held.emplace_back(Snapshot::Open(disk_, kStore), model_);
    if (held.size() < 4) continue;
    const auto& [snapshot, then] = held.front();
    Compare(step % 2 == 0 ? *snapshot : *Snapshot::Open(disk_, kStore, snapshot->token()), then);
    held.pop_front();
  }
}

INSTANTIATE_TEST_SUITE_P(Store, ModelTest, testing::Range(0, 8));

}  // namespace
}  // namespace quern
