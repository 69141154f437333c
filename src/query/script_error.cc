#include "query/script_error.h"

#include <algorithm>
#include <utility>

#include "base/display.h"

namespace quern {
namespace {

// Bundled scripts have lines of many kilobytes. This many bytes are shown on each side of a fault.
constexpr size_t kContext = 120;

size_t ByteOfColumn(std::string_view line, uint32_t column) {
  uint32_t current = 1;
  for (size_t at = 0; at < line.size(); ++at) {
    if (CharacterStart(line, at) != at) continue;
    if (current >= column) return at;
    current += (line[at] & 0xF0) == 0xF0 ? 2 : 1;  // Four bytes are a surrogate pair.
  }
  return line.size();
}

std::string Describe(std::string_view script_name, const ScriptFault& fault) {
  std::string text;
  if (fault.line == 0) {
    text = fmt::format("{}: {}", script_name, fault.summary);
  } else {
    const SourceExcerpt excerpt(fault);
    text = fmt::format("{0}:{1}:{2}: {3}\n{1:5} | {4}\n      | {5}", script_name, fault.line,
                       fault.column, fault.summary, excerpt.source, excerpt.caret);
  }
  for (const std::string& frame : fault.stack) text += "\n    " + frame;
  if (!fault.record.empty()) text += "\nwhile processing: " + fault.record;
  return text;
}

}  // namespace

ScriptError::ScriptError(std::string_view script_name, ScriptFault fault)
    : Error(ErrorCode::kScript, "{}", Describe(script_name, fault)), fault_(std::move(fault)) {}

SourceExcerpt::SourceExcerpt(const ScriptFault& fault) {
  std::string line = fault.source_line;
  if (line.ends_with('\r')) line.pop_back();
  std::ranges::replace(line, '\t', ' ');
  const size_t at = ByteOfColumn(line, fault.column);
  const size_t begin = CharacterStart(line, at - std::min(at, kContext));
  const size_t end = CharacterStart(line, at + kContext);
  source = (begin > 0 ? "..." : "") + line.substr(begin, at - begin);
  caret = std::string(DisplayWidth(source), ' ') + '^';
  source += line.substr(at, end - at) + (end < line.size() ? "..." : "");
}

}  // namespace quern
