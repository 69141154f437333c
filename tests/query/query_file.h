// A parsed query file. README.md describes the format.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ingest/import.h"
#include "worker/protocol.h"

namespace quern {

struct ImportStep {
  std::string text;  // As `quern import` reads it.
  ImportOptions options;
};

struct ExpectedLines {
  std::vector<std::string> lines;
  bool ordered = true;
};

struct QueryCase {
  int line = 0;
  std::vector<ImportStep> imports;           // Those since the query before.
  std::map<std::string, std::string> files;  // Likewise, by name.
  QuerySpec spec;
  std::optional<ExpectedLines> result;
  std::vector<std::string> error;
  std::optional<ExpectedLines> logs;
  std::vector<std::string> plan;
  std::vector<std::string> counters;
};

// Throws if the file is malformed, or if it or one of its queries expects nothing.
std::vector<QueryCase> ReadQueryFile(const std::string& path);

}  // namespace quern
