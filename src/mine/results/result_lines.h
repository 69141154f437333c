#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "mine/results/findings.h"

namespace quern::mining {

// Writes findings as lines of JSON. The catalog outlives it.
class ResultLines {
 public:
  ResultLines(const Options& options, const Catalog& catalog);

  // The first `block.rows` results of the block.
  std::string Write(const Block& block);

 private:
  // The JSON of each item or name, with a comma after it, and room to copy past the last.
  struct Pieces {
    Pieces(const TextList& texts, const TextList& fallbacks);

    TextList json;
    size_t longest = 0;
  };
  struct Ending {
    uint32_t count = 0;
    std::string text;
  };

  char* Reserve(size_t size);
  void Put(std::string_view text);
  void PutNumber(std::string_view before, double number);
  void PutList(std::string_view before, const Pieces& pieces, Indexes items);
  void PutItem(uint32_t item);
  void PutItemset(Indexes items, uint32_t count);
  void PutRule(const Finding& rule);
  void PutCompanions(const Finding& finding);
  void PutModelRule(const Finding& rule);

  const Options& options_;
  const Catalog& catalog_;
  const double baskets_;
  const Pieces items_;
  const Pieces names_;
  CubeExpander expander_;
  std::vector<Ending> endings_;  // Of itemsets' lines, by the low bits of the count.
  Buffer<char> out_;
  size_t size_ = 0;
  std::string number_;
  Buffer<uint32_t> sorted_;
};

}  // namespace quern::mining
