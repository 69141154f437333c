#include "files/json_items.h"

#include "base/error.h"
#include "base/json.h"
#include "files/text_files.h"
#include "formats/json_scan.h"

namespace quern {
namespace {

constexpr size_t kNone = std::string_view::npos;

}  // namespace

JsonItems::JsonItems(std::string_view head, bool prefer_lines) {
  head = Trim(head);
  if (!head.starts_with('{') && !head.starts_with('[')) return;
  const std::string_view line = Trim(head.substr(0, head.find('\n')));
  const bool alone = line.size() == head.size();
  const size_t end = JsonValueEnd(line, 0);
  if (head.starts_with('[')) {
    if (alone ? !prefer_lines : end == kNone) form_ = Form::kArray;
  } else if (end == kNone) {
    // A broken line cannot swallow those after it.
    const bool lines = alone || head.substr(head.find('\n')).starts_with("\n{\"");
    form_ = lines ? Form::kLines : Form::kSequence;
  } else if (line.find('{', end) != kNone) {
    form_ = Form::kSequence;
  }
}

size_t JsonItems::Cut(std::string_view text, bool last) {
  if (one_a_line()) return LineCutter().Cut(text, last);
  items_.clear();
  size_t at = 0;
  while ((at = text.find_first_not_of(" \t\r\n,", at)) != kNone) {
    if (form_ == Form::kArray && text[at] == (in_array_ ? ']' : '[')) {
      in_array_ = !in_array_;
      ++at;
      continue;
    }
    const size_t end = JsonValueEnd(text, at);
    if (end == kNone && !last) return at;
    at += items_.emplace_back(text.substr(at, end - at)).size();
  }
  if (last && text.empty() && in_array_) {
    throw Error(ErrorCode::kBadInput, "the file ends inside an array, so it is incomplete");
  }
  return text.size();
}

const std::vector<std::string_view>& JsonItems::Items(std::string_view chunk) {
  if (!one_a_line()) return items_;
  items_.clear();
  ForEachLine(chunk, [&](std::string_view line) {
    if (!line.starts_with('{') || !line.ends_with('}')) line = Trim(line);
    if (line.ends_with("},")) line.remove_suffix(1);
    if (!line.empty()) items_.push_back(line);
  });
  return items_;
}

bool StartsLikeJson(std::string_view head) {
  head = Trim(head);
  if (!head.starts_with('{') && !head.starts_with('[')) return false;
  const std::string_view next = Trim(head.substr(1));
  if (next.starts_with(head[0] == '{' ? '"' : '{')) return true;
  const size_t end = JsonValueEnd(head, 0);
  if (end == kNone) return head[0] == '[' && next.find_first_of("[\"-0123456789") == 0;
  const std::string_view after = head.substr(end, head.find('\n', end) - end);
  try {
    return ParseJson(head.substr(0, end)).nested() && Trim(after).empty();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace quern
