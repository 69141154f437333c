#include "fuzz/parsers/targets.h"

#include <bit>

#include "base/json.h"
#include "exec/columns/column_store.h"
#include "formats/flat_json.h"
#include "ingest/import.h"
#include "ingest/live_records.h"
#include "ingest/store_export.h"
#include "plan/selector.h"
#include "store/compaction.h"
#include "store/hash.h"
#include "store/indexes.h"
#include "store/verify.h"
#include "unit/store/fake_disk.h"
#include "worker/protocol.h"

namespace quern {
namespace {

bool ignore_checksums = false;

const std::string kStore = "store";

std::string Sample(const std::string& name) {
  return std::string(LocalFileSystem().Map(QUERN_SOURCE_DIR "/tests/samples/" + name)->bytes());
}

std::vector<std::string> Samples() {
  std::vector<std::string> texts;
  for (const std::string& name : LocalFileSystem().List(QUERN_SOURCE_DIR "/tests/samples")) {
    if (name.find('.') != std::string::npos) texts.push_back(Sample(name));
  }
  return texts;
}

void ImportText(FakeDisk& disk, const std::string& text, ImportOptions options = {}) {
  disk.Put("file", text);
  options.skip_bad_rows = true;
  options.memory = 1 << 20;
  options.threads = 1;
  Import(disk, kStore, {"file"}, options);
}

// Returns the export and the number of its events.
std::pair<std::string, uint64_t> Export(FakeDisk& disk) {
  std::string text;
  const uint64_t events = ExportStore(disk, kStore, {}, [&](auto bytes) { text += bytes; }).events;
  return {text, events};
}

// What is stored must also pass `quern verify`, and survive an export.
void ReadFile(const std::string& text) {
  FakeDisk disk;
  ImportOptions options;
  if (text.size() % 4 == 0) options = {.drop = {"ip"}, .hash = {"email", "distinct_id"}};
  if (text.size() % 4 == 1) options = {.timezone = "Asia/Seoul", .event_name = "event"};
  ImportText(disk, text, options);
  try {
    Verify({disk, kStore}, 1, [](size_t, size_t) {});
    const auto [exported, events] = Export(disk);
    FakeDisk second;
    ImportText(second, exported);
    Check(Export(second).second == events, "an export has every event");
  } catch (const Error& error) {
    throw std::logic_error(error.what());
  }
}

// The quick reader of lines must agree with the general one.
void ReadLines(const std::string& text) {
  const std::string padded = text + std::string(TextReader::kPadding, '"');
  JsonRecordParser parser;
  const auto same = [](const Field& a, const Field& b) {
    return a.name == b.name && a.kind == b.kind && a.text == b.text &&
           std::bit_cast<uint64_t>(a.number) == std::bit_cast<uint64_t>(b.number);
  };
  for (FlatJsonLines lines({padded.data(), text.size()}); !lines.done();) {
    const Record* quick = lines.Parse();
    if (quick == nullptr) lines.Skip();
    if (quick == nullptr) continue;
    try {
      const Record& general = parser.Parse(quick->source);
      Check(std::ranges::equal(quick->fields, general.fields, same) &&
                std::ranges::equal(quick->properties, general.properties, same),
            "both readers give one record");
    } catch (const Error& error) {
      throw std::logic_error(error.what());
    }
  }
}

void ReadRequest(const std::string& text) {
  RowCollector rows;
  std::vector<ProfileUpdate> updates;
  ReadLiveEvents(text, {.strict = text.size() % 2 == 0}, rows);
  ReadProfileUpdates(text, {}, {}, updates);
}

void ReadSelector(const std::string& text) {
  const Selector selector = ParseSelector(text, SelectorScope::kJoin);
  const Value values =
      ParseJson(R"([1e308, "2024-03-01T00:00:00", null, [1, "a", [2]], {"a": -0.5}])");
  for (size_t first = 0; first < values.items().size(); ++first) {
    std::vector<Value> inputs;
    for (const SelectorInput& input : selector.inputs) {
      inputs.push_back(input.field == SelectorInput::Field::kTime
                           ? Value::Number(1e12)
                           : values.items()[(first + inputs.size()) % values.items().size()]);
    }
    EvaluateSelector(selector.root, inputs);
  }
}

void ReadEveryColumn(const Snapshot& snapshot, const Scan& scan) {
  const Buffer<uint32_t> columns =
      Sequence(kFirstProperty + snapshot.properties(scan.table).size());
  for (const Split& split : snapshot.Splits(scan)) {
    const std::unique_ptr<Cursor> cursor = snapshot.Read(scan, split);
    while (const std::optional<RowBatch> batch = cursor->Next()) {
      batch->rows->ReadRecords(Indexes(columns).subspan(kFirstProperty));
      for (const uint32_t column : columns) {
        const Vector values = batch->rows->Read(column);
        for (size_t row = 0; row < values.size(); ++row) ToJson(values.At(row));
      }
    }
  }
}

// The input is the files of a store, end to end. With no checksums, `quern verify` must refuse
// whatever readers could not take.
FuzzTarget Segments() {
  ignore_checksums = true;
  auto disk = std::make_shared<FakeDisk>();
  for (const char* name : {"overlap_a.jsonl", "segment.jsonl", "overlap_b.jsonl", "identity.jsonl",
                           "mixed_types.jsonl", "posthog.jsonl"}) {
    ImportText(*disk, Sample(name), {.timezone = "Asia/Seoul"});
  }
  ignore_checksums = false;
  const auto files = disk->Files(kStore);
  std::string joined;
  for (const auto& [path, bytes] : files) joined += bytes;
  return {"segments", {joined}, true, [files](std::string_view bytes) {
            ignore_checksums = true;
            FakeDisk changed;
            changed.MakeDirectory(kStore);
            for (const auto& [path, old] : files) {
              changed.Put(path, std::string(bytes.substr(0, old.size())));
              bytes.remove_prefix(old.size());
            }
            Verify({changed, kStore}, 1, [](size_t, size_t) {});
            const auto snapshot = Snapshot::Open(changed, kStore);
            ReadEveryColumn(*snapshot, {.from = 1'709'251'300'000, .names = {{"buy", "open"}}});
            ReadEveryColumn(*snapshot, {.by_user = true, .batch_rows = 3});
            ReadEveryColumn(*snapshot, {.table = Table::kPeople});
            Export(changed);
            Compact({changed, kStore}, Effort::kFull, {1 << 20, 1}, [] {});
          }};
}

// A task with a block, which holds a vector as WriteVector lays it out.
FuzzTarget Blocks() {
  auto disk = std::make_shared<FakeDisk>();
  ImportText(*disk, Sample("identity.jsonl"));
  using Kind = Value::Kind;
  const std::string extras = Encode(Kind::kString) + Encode(std::string("text")) +
                             Encode(Kind::kArray) + Encode(uint64_t{2}) + Encode(Kind::kNull) +
                             Encode(Kind::kDate) + Encode(1e12) + Encode(Kind::kJson) +
                             Encode(std::string(R"({"a":[1]})"));
  const std::string vector = Encode(std::optional<uint32_t>(0)) +
                             Encode(std::vector<double>(6, 1)) +
                             Encode(std::vector<uint32_t>{1, 4, 6, 8, 9, 10}) + Encode(extras);
  const Task task = {.blocks = {{.bytes = vector, .first_key = "a"}}, .from_key = "b"};
  return {"blocks",
          {Encode(task)},
          true,
          [disk, snapshot = Snapshot::Open(*disk, kStore)](const std::string& bytes) {
            for (const Block& block : Decode<Task>(bytes).blocks) {
              ByteReader in(block.bytes);
              const Vector values = ReadNativeVector(*snapshot, in);
              for (size_t row = 0; row < values.size(); ++row) values.At(row).Hash();
            }
          }};
}

}  // namespace

// This takes the place of the store's own function.
uint64_t HashBytes(std::string_view bytes, uint64_t seed) {
  return ignore_checksums ? 0 : std::hash<std::string_view>()(bytes) * (2 * seed + 1) + seed;
}

std::vector<FuzzTarget> FuzzTargets() {
  return {
      {"files", Samples(), false, ReadFile},
      {"lines",
       {Sample("identity.jsonl"), Sample("mixed_types.jsonl"),
        "{\"a\": -0, \"properties\": {\"b\": 12345678.90123, \"é\": true}, \"c\":false}\r\n"},
       false,
       ReadLines},
      {"requests",
       {Sample("identity.jsonl"), Sample("mixed_types.jsonl"),
        R"([{"$distinct_id":"u","$set":{"a":[1,{"b":"\u00e9"}]},"$add":{"n":1},"$unset":["a"]}])"},
       false,
       ReadRequest},
      {"selectors",
       {R"(properties["a"] + 2 * -user["b"] % 7 >= 1.5e3 and not defined(properties["c"]))",
        R"("x\n\u00e9" in string(properties["a"]) or properties["b"][0] not in [1, "a", null])",
        R"(datetime(1709251200) < datetime(properties["t"]) and typeof(user["a"]) == "list")",
        R"(any(x, properties["l"], floor(number(x)) != round(ceil(2 / 3))) or boolean(user["b"]))",
        R"(has_prefix(properties[user["k"]], 'a') and has_suffix(properties["$time"], "b"))"},
       false,
       ReadSelector},
      Blocks(),
      Segments(),  // Last, as it turns the checksums off.
  };
}

}  // namespace quern
