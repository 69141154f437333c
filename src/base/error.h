#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace quern {

// Why work ended. The code picks the exit status and the HTTP status.
enum class ErrorCode : uint8_t {
  kUsage,     // A flag or a request is wrong.
  kScript,    // The script threw, or its plan is invalid.
  kBadInput,  // A file to import cannot be read as it is.
  kCorrupt,   // Stored data is damaged, or of an unknown format version.
  kIo,        // The operating system refused.
  kTimeLimit,
  kSizeLimit,  // Memory, size or nesting.
  kCancelled,
  kInternal,  // A fault of Quern's, never the user's.
};

// The text says what is wrong, where, and what to do next.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  Error(ErrorCode code, fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(Format(format.str, fmt::make_format_args(args...))), code_(code) {}

  ErrorCode code() const { return code_; }

 private:
  static std::string Format(fmt::string_view format, fmt::format_args args);

  ErrorCode code_;
};

// Throws a kIo error that joins `action`, such as "cannot open x", with the text of errno.
[[noreturn]] void ThrowErrno(std::string_view action);

// Throws a kInternal error unless `holds`.
inline void Check(bool holds, std::string_view invariant) {
  if (!holds) [[unlikely]] {
    throw Error(ErrorCode::kInternal, "internal error: expected that {}", invariant);
  }
}

}  // namespace quern
