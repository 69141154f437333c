#include "query/query_file.h"

#include <simdjson.h>

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <map>
#include <set>
#include <sstream>

#include "base/datetime.h"
#include "cli/import_flags.h"

namespace quern {
namespace {

struct Section {
  int line = 0;
  std::string name;
  std::vector<std::string> words;  // After the name.
  std::vector<std::string> lines;

  std::string Text() const {
    std::string text;
    for (const std::string& each : lines) text += each + "\n";
    return text;
  }
  bool Has(const std::string& word) const { return words == std::vector{word}; }
};

std::optional<Section> ParseHeading(const std::string& line, bool after_gap) {
  static const std::set<std::string> kNames = {
      "events", "profiles", "import", "params", "now", "query", "logs", "plan", "file", "counters"};
  Section section;
  std::istringstream words(line);
  words >> section.name;
  for (std::string word; words >> std::quoted(word);) section.words.push_back(word);
  if (line.starts_with("----")) return section;
  const bool options = (section.name == "file" && section.words.size() == 1) ||
                       section.words.empty() || section.words[0].starts_with("--") ||
                       section.Has("unordered");
  if (after_gap && options && kNames.contains(section.name) && line[0] != ' ') return section;
  return std::nullopt;
}

std::vector<Section> ReadSections(const std::string& path) {
  std::ifstream file(path);
  std::vector<Section> sections;
  bool after_gap = true;
  int number = 0;
  for (std::string line; std::getline(file, line); after_gap = line.empty() || line[0] == '#') {
    ++number;
    if (line.starts_with('#')) continue;
    if (auto section = ParseHeading(line, after_gap)) {
      section->line = number;
      sections.push_back(*section);
    } else if (!sections.empty()) {
      sections.back().lines.push_back(line);
    } else if (!line.empty()) {
      throw Error(ErrorCode::kBadInput, "{}:{}: expected the name of a section", path, number);
    }
  }
  for (Section& section : sections) {
    while (!section.lines.empty() && section.lines.back().empty()) section.lines.pop_back();
  }
  return sections;
}

// Values stay as they were typed, so that -0 and long integers reach the importer.
std::map<std::string, std::string> RawFields(const std::string& line) {
  simdjson::ondemand::parser parser;
  const simdjson::padded_string padded(line);
  simdjson::ondemand::document document = parser.iterate(padded);
  std::map<std::string, std::string> fields = {{"properties", "{}"}};
  for (simdjson::ondemand::field field : document.get_object()) {
    const std::string name(field.escaped_key());
    fields[name] = field.value().raw_json().value();
  }
  return fields;
}

std::string ExportedEvent(const std::string& line) {
  const auto fields = RawFields(line);
  std::string time = fields.at("time");
  if (time.starts_with('"')) {
    const int64_t ms = ParseDateTime(time.substr(1, time.rfind('"') - 1)).value();
    time = fmt::format("{:.3f}", static_cast<double>(ms) / 1000);
  }
  std::string properties = "{\"time\":" + time;
  if (fields.contains("distinct_id")) properties += ",\"distinct_id\":" + fields.at("distinct_id");
  const std::string& rest = fields.at("properties");
  if (rest.find('"') != std::string::npos) properties += ',';
  return fmt::format(R"({{"event":{},"properties":{}{}}})", fields.at("name"), properties,
                     rest.substr(1));
}

std::string ExportedProfile(const std::string& line) {
  const auto fields = RawFields(line);
  return fmt::format(R"({{"$distinct_id":{},"$properties":{}}})", fields.at("distinct_id"),
                     fields.at("properties"));
}

ImportStep ParseImport(Section section) {
  ImportStep step;
  Flags flags;
  DeclareImportFlags(flags, step.options);
  for (size_t i = 0; i < section.words.size(); ++i) {
    const auto flag = std::ranges::find(flags.all(), section.words[i], &Flag::names);
    if (flag == flags.all().end()) throw Error(ErrorCode::kUsage, "no flag {}", section.words[i]);
    flag->set(flag->value_name.empty() ? "" : section.words.at(++i));
  }
  for (std::string& line : section.lines) {
    if (line.empty() || section.name == "import") continue;
    line = section.name == "events" ? ExportedEvent(line) : ExportedProfile(line);
  }
  step.text = section.Text();
  return step;
}

QueryCase NewCase() {
  return {.spec = {.script_name = "query.js", .now = ParseDate("2025-01-01").value()}};
}

void Expect(const Section& section, QueryCase& query) {
  const ExpectedLines expected = {section.lines, !section.Has("unordered")};
  if (section.name == "logs") {
    query.logs = expected;
  } else if (section.name == "counters") {
    query.counters = section.lines;
  } else if (section.name == "plan") {
    query.plan = section.lines;
  } else if (section.Has("error")) {
    query.error = section.lines;
  } else {
    query.result = expected;
  }
}

void Apply(const Section& section, QueryCase& next, std::vector<QueryCase>& cases) {
  if (section.name == "events" || section.name == "profiles" || section.name == "import") {
    next.imports.push_back(ParseImport(section));
  } else if (section.name == "file") {
    next.files[section.words.at(0)] = section.Text();
  } else if (section.name == "params") {
    next.spec.params = section.Text();
  } else if (section.name == "now") {
    next.spec.now = ParseDateTime(section.lines.at(0)).value();
  } else if (section.name == "query") {
    next.line = section.line;
    next.spec.script = section.Text();
    cases.push_back(std::exchange(next, NewCase()));
  } else {
    Expect(section, cases.at(cases.size() - 1));
  }
}

}  // namespace

std::vector<QueryCase> ReadQueryFile(const std::string& path) {
  std::vector<QueryCase> cases;
  QueryCase next = NewCase();
  for (const Section& section : ReadSections(path)) {
    try {
      Apply(section, next, cases);
    } catch (const std::exception& error) {
      throw Error(ErrorCode::kBadInput, "{}:{}: malformed section: {}", path, section.line,
                  error.what());
    }
  }
  if (cases.empty()) throw Error(ErrorCode::kBadInput, "{}: no query", path);
  for (const QueryCase& query : cases) {
    if (!query.result && query.error.empty()) {
      throw Error(ErrorCode::kBadInput, "{}:{}: the query expects nothing", path, query.line);
    }
  }
  return cases;
}

}  // namespace quern
