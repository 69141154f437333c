#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/value.h"

namespace quern {

struct SelectorToken {
  enum class Kind : uint8_t { kEnd, kLiteral, kName, kSymbol };
  Kind kind = Kind::kEnd;
  std::string_view text;  // A part of the selector's text.
  Value literal;
};

// Reads a selector's text one token ahead. The text outlives the lexer and its tokens.
class SelectorLexer {
 public:
  explicit SelectorLexer(std::string_view text);

  const SelectorToken& next() const { return next_; }
  SelectorToken Take();

  // Takes the next token if it is this symbol, or this word in any letter case.
  bool Accept(std::string_view spelling);
  void Expect(std::string_view spelling);

  // These throw a kScript error with the position and the text around it.
  [[noreturn]] void Fail(const SelectorToken& token, std::string_view problem) const;
  [[noreturn]] void FailExpecting(std::string_view wanted) const;

 private:
  void Advance();
  void ReadNumber(std::string_view rest);
  void ReadString(std::string_view rest);
  void ReadWord(std::string_view rest);

  std::string_view text_;
  SelectorToken next_;
};

}  // namespace quern
