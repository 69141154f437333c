#include "base/buffer.h"

#include <array>
#include <bit>

namespace quern {
namespace {

// Below this, malloc has a cache of its own.
constexpr size_t kLeastRecycled = 1 << 10;
#ifdef __SANITIZE_ADDRESS__
constexpr size_t kMostRecycled = 0;  // Spare room and reuse would hide faults.
#else
constexpr size_t kMostRecycled = 1 << 19;
#endif
constexpr std::align_val_t kCacheLine{64};

bool IsRecycled(size_t bytes) { return bytes > kLeastRecycled && bytes <= kMostRecycled; }

// There are four sizes for each power of two.
struct SizeClass {
  explicit SizeClass(size_t wanted) {
    const int shift = std::bit_width(wanted - 1) - 3;
    const size_t steps = ((wanted - 1) >> shift) + 1;
    index = (4 * shift) + steps;
    bytes = steps << shift;
  }

  size_t index;
  size_t bytes;
};

struct FreeBlock {
  FreeBlock* next;
};

// These have no destructors, since buffers may be freed at any point of a thread's end.
thread_local std::array<FreeBlock*, 80> free_blocks;
thread_local size_t room = 0;

struct RecyclingThread {
  RecyclingThread() { room = 2 << 20; }
  ~RecyclingThread() {
    room = 0;
    for (FreeBlock*& block : free_blocks) {
      while (block != nullptr) ::operator delete(std::exchange(block, block->next), kCacheLine);
    }
  }
};

}  // namespace

void* AllocateBuffer(size_t bytes) {
  if (!IsRecycled(bytes)) return ::operator new(bytes);
  const SizeClass size(bytes);
  if (FreeBlock*& block = free_blocks[size.index]; block != nullptr) {
    room += size.bytes;
    return std::exchange(block, block->next);
  }
  thread_local const RecyclingThread thread;
  return ::operator new(size.bytes, kCacheLine);
}

void FreeBuffer(void* memory, size_t bytes) {
  if (!IsRecycled(bytes)) return ::operator delete(memory);
  const SizeClass size(bytes);
  if (size.bytes > room) return ::operator delete(memory, kCacheLine);
  room -= size.bytes;
  free_blocks[size.index] = ::new (memory) FreeBlock{free_blocks[size.index]};
}

}  // namespace quern
