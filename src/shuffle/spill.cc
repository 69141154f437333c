#include "shuffle/spill.h"

namespace quern {

bool Spill::Reserve(uint64_t bytes) {
  if (used_.fetch_add(bytes) + bytes <= budget_) return true;
  used_ -= bytes;
  return false;
}

uint64_t Spill::Write(std::string_view bytes) {
  {
    const std::scoped_lock lock(opening_);
    if (!file_) file_ = open_();
  }
  const uint64_t offset = end_.fetch_add(bytes.size());
  file_->Write(offset, bytes);
  return offset;
}

}  // namespace quern
