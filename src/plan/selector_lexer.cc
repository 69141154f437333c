#include "plan/selector_lexer.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <string>
#include <utility>

#include "base/display.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

namespace quern {
namespace {

using Kind = SelectorToken::Kind;

bool IsDigit(unsigned char c) { return std::isdigit(c) != 0; }

// Bytes beyond ASCII count as letters, so that an error quotes whole characters.
bool IsWordPart(unsigned char c) {
  return std::isalnum(c) != 0 || c == '_' || c == '$' || c >= 0x80;
}

bool Spells(std::string_view text, std::string_view lower_case) {
  return std::ranges::equal(text, lower_case,
                            [](unsigned char a, unsigned char b) { return std::tolower(a) == b; });
}

}  // namespace

SelectorLexer::SelectorLexer(std::string_view text) : text_(text) {
  next_.text = text.substr(0, 0);
  Advance();
}

SelectorToken SelectorLexer::Take() {
  SelectorToken token = next_;
  Advance();
  return token;
}

bool SelectorLexer::Accept(std::string_view spelling) {
  if (!Spells(next_.text, spelling)) return false;
  Advance();
  return true;
}

void SelectorLexer::Expect(std::string_view spelling) {
  if (!Accept(spelling)) FailExpecting(fmt::format("'{}'", spelling));
}

void SelectorLexer::Fail(const SelectorToken& token, std::string_view problem) const {
  constexpr size_t kContext = 60;
  const size_t at = token.text.data() - text_.data();
  const size_t from = CharacterStart(text_, at - std::min(at, kContext));
  const size_t to = CharacterStart(text_, at + kContext);
  throw Error(ErrorCode::kScript, "{} at position {} of the selector: {}{}{}", problem,
              ToUtf16(text_.substr(0, at)).size() + 1, from > 0 ? "..." : "",
              text_.substr(from, to - from), to < text_.size() ? "..." : "");
}

void SelectorLexer::FailExpecting(std::string_view wanted) const {
  Fail(next_,
       fmt::format("expected {} but found {}", wanted,
                   next_.kind == Kind::kEnd ? "the end" : fmt::format("'{:.30}'", next_.text)));
}

void SelectorLexer::Advance() {
  std::string_view rest(next_.text.end(), text_.end());
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
  next_ = {.kind = Kind::kEnd, .text = rest.substr(0, 0), .literal = {}};
  if (rest.empty()) return;
  const char second = rest.size() > 1 ? rest[1] : ' ';
  if (IsDigit(rest[0]) || (rest[0] == '.' && IsDigit(second))) {
    ReadNumber(rest);
  } else if (rest[0] == '"' || rest[0] == '\'') {
    ReadString(rest);
  } else if (IsWordPart(rest[0])) {
    ReadWord(rest);
  } else {
    const bool pair = second == '=' && std::string_view("=!<>").find(rest[0]) != std::string::npos;
    next_.kind = Kind::kSymbol;
    next_.text = rest.substr(0, pair ? 2 : 1);
  }
}

void SelectorLexer::ReadNumber(std::string_view rest) {
  double number = 0;
  const auto [end, error] = std::from_chars(rest.begin(), rest.end(), number);
  if (error != std::errc()) Fail(next_, "number out of range");
  next_ = {.kind = Kind::kLiteral, .text = {rest.begin(), end}, .literal = Value::Number(number)};
}

void SelectorLexer::ReadString(std::string_view rest) {
  // Respelled as a JSON string, so that the JSON parser reads the escapes.
  std::string json = "\"";
  size_t at = 1;
  for (; at < rest.size() && rest[at] != rest[0]; ++at) {
    if (rest[at] == '\\' && at + 1 < rest.size()) {
      if (rest[++at] != '\'') json += '\\';
      json += rest[at];
    } else if (rest[at] == '"' || static_cast<unsigned char>(rest[at]) < ' ') {
      json += fmt::format("\\u{:04x}", static_cast<int>(rest[at]));
    } else {
      json += rest[at];
    }
  }
  if (at == rest.size()) Fail(next_, "unclosed string");
  try {
    next_.literal = ParseJson(json + '"');
  } catch (const Error&) {
    Fail(next_, "bad escape in the string");
  }
  next_.kind = Kind::kLiteral;
  next_.text = rest.substr(0, at + 1);
}

void SelectorLexer::ReadWord(std::string_view rest) {
  next_.text = {rest.begin(), std::ranges::find_if_not(rest, IsWordPart)};
  if (Spells(next_.text, "true")) next_.literal = Value::Bool(true);
  if (Spells(next_.text, "false")) next_.literal = Value::Bool(false);
  if (Spells(next_.text, "null")) next_.literal = Value::Null();
  next_.kind = next_.literal.is(Value::Kind::kUndefined) ? Kind::kName : Kind::kLiteral;
}

}  // namespace quern
