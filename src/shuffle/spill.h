// Keeps values in memory up to a budget, and in a scratch file beyond it.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>
#include <utility>

#include "base/bytes.h"
#include "base/file_system.h"

namespace quern {

// The heap memory of a value that Encode takes.
template <typename T>
size_t Footprint(const T& value) {
  if constexpr (Scalar<T>) {
    return 0;
  } else if constexpr (HasFields<T>) {
    return std::apply([](const auto&... field) { return (Footprint(field) + ...); },
                      const_cast<T&>(value).Fields());
  } else {
    size_t bytes = value.capacity() * sizeof(value[0]);
    if constexpr (!Scalar<typename T::value_type>) {
      for (const auto& item : value) bytes += Footprint(item);
    }
    return bytes;
  }
}

// The budget and the file that some Spilled values share. It outlives them. Any thread may use it.
class Spill {
 public:
  // `open` is called once, when memory first runs out.
  Spill(uint64_t budget, std::function<std::unique_ptr<ScratchFile>()> open)
      : budget_(budget), open_(std::move(open)) {}

  uint64_t spilled_bytes() const { return end_; }

 private:
  template <typename T>
  friend class Spilled;

  bool Reserve(uint64_t bytes);
  // Returns the offset.
  uint64_t Write(std::string_view bytes);

  const uint64_t budget_;
  const std::function<std::unique_ptr<ScratchFile>()> open_;
  std::atomic<uint64_t> used_ = 0;
  std::atomic<uint64_t> end_ = 0;
  std::mutex opening_;
  std::unique_ptr<ScratchFile> file_;
};

// A value that Encode takes, in memory or on disk.
template <typename T>
class Spilled {
 public:
  Spilled() = default;
  Spilled(Spill& spill, T value) : spill_(&spill), footprint_(Footprint(value)) {
    if (spill.Reserve(footprint_)) {
      value_.reset(new T(std::move(value)), [&spill, bytes = footprint_](T* kept) {
        spill.used_ -= bytes;
        delete kept;
      });
    } else {
      const std::string bytes = Encode(value);
      offset_ = spill.Write(bytes);
      size_ = bytes.size();
    }
  }

  size_t footprint() const { return footprint_; }

  std::shared_ptr<const T> Get() const { return value_ ? value_ : std::make_shared<T>(Load()); }

  // The last use, which gives the memory back to the budget.
  T Take() { return value_ ? std::move(*std::exchange(value_, nullptr)) : Load(); }

 private:
  T Load() const { return Decode<T>(spill_->file_->Read(offset_, size_)); }

  Spill* spill_ = nullptr;
  size_t footprint_ = 0;
  std::shared_ptr<T> value_;
  uint64_t offset_ = 0;
  uint64_t size_ = 0;
};

}  // namespace quern
