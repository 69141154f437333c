#include "base/error.h"

#include <cerrno>
#include <system_error>

namespace quern {

std::string Error::Format(fmt::string_view format, fmt::format_args args) {
  return fmt::vformat(format, args);
}

void ThrowErrno(std::string_view action) {
  throw Error(ErrorCode::kIo, "{}: {}", action, std::generic_category().message(errno));
}

}  // namespace quern
