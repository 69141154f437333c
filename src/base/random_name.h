#pragma once

#include <unistd.h>

#include <array>
#include <cstdint>
#include <string>

#include "base/error.h"

namespace quern {

// Text that nobody can foresee, for a file's name or a secret.
inline std::string RandomName() {
  std::array<uint64_t, 2> bits{};
  if (getentropy(bits.data(), sizeof bits) != 0) ThrowErrno("cannot get random bytes");
  return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

}  // namespace quern
