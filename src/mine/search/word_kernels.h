// Vector loops over rows that are one word each. Every array has kSlack items of room at its end.
#pragma once

#include <cstddef>
#include <cstdint>

namespace quern::mining {

constexpr size_t kSlack = 16;

struct WordRows {
  uint64_t* words;
  uint64_t* weights;
  size_t size;
};

// Those for the processor that is running.
struct WordKernels {
  // Copies the rows that have every bit of `wanted`, and sets the size of `out`.
  void (*select)(const WordRows& rows, uint64_t wanted, WordRows& out);
  // Sets counts[bit] to the weight of the rows that have it, for at least the lowest `bits`.
  void (*count)(const WordRows& rows, size_t bits, uint32_t* counts);
  // Makes bit i of each word what its bit sources[i] was, and clears those from `bits` on.
  void (*permute)(WordRows& rows, const uint8_t* sources, size_t bits);
  // Adds to each of the 2^bits entries those whose index has all of its bits, and returns how many
  // then reach `least`, which is positive. The table is padded with zeros.
  size_t (*sum_supersets)(uint32_t* table, size_t bits, uint32_t least);
};

WordKernels BestWordKernels();

}  // namespace quern::mining
