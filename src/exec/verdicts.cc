#include "exec/verdicts.h"

#include "base/bytes.h"

namespace quern {

Verdicts::Verdicts(std::string_view text) {
  for (ByteReader in(text); !in.done();) {
    std::string& traits = traits_[in.Get<uint32_t>()];
    in.Get(traits);
  }
}

std::string Verdicts::text() const {
  std::string text;
  for (const auto& [callback, traits] : traits_) text += Encode(callback) + Encode(traits);
  return text;
}

}  // namespace quern
