#include "mine/results/result_lines.h"

#include <cstring>

#include "base/json.h"

namespace quern::mining {
namespace {

// Short pieces are copied at this size, which takes one instruction and no call.
constexpr size_t kCopy = 16;
constexpr size_t kEndings = 1 << 12;

}  // namespace

ResultLines::Pieces::Pieces(const TextList& texts, const TextList& fallbacks) {
  std::string piece;
  for (size_t i = 0; i < texts.size(); ++i) {
    piece.clear();
    AppendJson(ItemValue(texts[i].empty() ? fallbacks[i] : texts[i]), piece);
    json.Add(piece += ',');
    longest = std::max(longest, piece.size());
  }
  json.Add(std::string(kCopy, ' '));
}

ResultLines::ResultLines(const Options& options, const Catalog& catalog)
    : options_(options),
      catalog_(catalog),
      baskets_(static_cast<double>(catalog.baskets)),
      items_(catalog.items, catalog.items),
      names_(catalog.names, catalog.items),
      expander_({.min_size = options.min_size, .max_size = options.max_size}, catalog.places),
      endings_(kEndings) {}

std::string ResultLines::Write(const Block& block) {
  size_ = 0;
  uint64_t left = block.rows;
  ForEachFinding(block, [&](const Finding& finding) {
    if (options_.target == Target::kItemsets) {
      expander_.ForEach(finding, [&](Indexes items) {
        if (left == 0) return;
        PutItemset(items, finding.count);
        --left;
      });
      return left > 0;
    }
    if (options_.target == Target::kCompanions) {
      PutCompanions(finding);
    } else if (options_.product == Product::kModel) {
      PutModelRule(finding);
    } else {
      PutRule(finding);
    }
    return --left > 0;
  });
  return {out_.data(), size_};
}

inline char* ResultLines::Reserve(size_t size) {
  if (out_.size() - size_ < size) out_.resize(2 * (size_ + size));
  return out_.data() + size_;
}

inline void ResultLines::Put(std::string_view text) {
  std::memcpy(Reserve(text.size()), text.data(), text.size());
  size_ += text.size();
}

void ResultLines::PutNumber(std::string_view before, double number) {
  number_ = before;
  AppendJsonNumber(number, number_);
  Put(number_);
}

inline void ResultLines::PutList(std::string_view before, const Pieces& pieces, Indexes items) {
  Put(before);
  const TextList& json = pieces.json;
  if (pieces.longest > kCopy) {
    for (const uint32_t item : items) Put(json[item]);
  } else {
    char* at = Reserve(items.size() * kCopy);
    const char* const bytes = json.bytes.data();
    const uint64_t* const ends = json.ends.data();
    for (const uint32_t item : items) {
      const uint64_t begin = item == 0 ? 0 : ends[item - 1];
      std::memcpy(at, bytes + begin, kCopy);
      at += ends[item] - begin;
    }
    size_ = at - out_.data();
  }
  out_[size_ - 1] = ']';
}

void ResultLines::PutItemset(Indexes items, uint32_t count) {
  PutList(R"({"items":[)", items_, items);
  if (options_.named) PutList(R"(,"names":[)", names_, items);
  Ending& ending = endings_[count % kEndings];
  if (ending.count != count) {
    ending = {count, fmt::format(R"(,"count":{},"support":)", count)};
    AppendJsonNumber(count / baskets_, ending.text);
    ending.text += "}\n";
  }
  Put(ending.text);
}

void ResultLines::PutRule(const Finding& rule) {
  const auto put_side = [&](Indexes items, std::string_view before, std::string_view names) {
    sorted_.assign(items.begin(), items.end());
    std::ranges::sort(sorted_, {}, [&](uint32_t item) { return catalog_.places[item]; });
    PutList(before, items_, sorted_);
    if (options_.named) PutList(names, names_, sorted_);
  };
  put_side(rule.first, R"({"antecedent":[)", R"(,"antecedent_names":[)");
  put_side(rule.second, R"(,"consequent":[)", R"(,"consequent_names":[)");
  // Products of two counts are exact as integers, so that independent sides give exactly 1 and 0.
  const uint64_t observed = rule.count * catalog_.baskets;
  const uint64_t expected = uint64_t{rule.first_count} * rule.second_count;
  const auto excess = static_cast<double>(static_cast<__int128_t>(observed) - expected);
  PutNumber(R"(,"count":)", rule.count);
  PutNumber(R"(,"support":)", rule.count / baskets_);
  PutNumber(R"(,"confidence":)", static_cast<double>(rule.count) / rule.first_count);
  PutNumber(R"(,"lift":)", static_cast<double>(observed) / static_cast<double>(expected));
  PutNumber(R"(,"leverage":)", excess / (baskets_ * baskets_));
  PutNumber(R"(,"conviction":)", (baskets_ - rule.second_count) * rule.first_count /
                                     (baskets_ * (rule.first_count - rule.count)));
  Put("}\n");
}

// Leaves a comma after the last field.
void ResultLines::PutItem(uint32_t item) {
  Put(R"({"item":)");
  Put(items_.json[item]);
  if (!options_.named) return;
  Put(R"("name":)");
  Put(names_.json[item]);
}

void ResultLines::PutCompanions(const Finding& finding) {
  PutItem(finding.first[0]);
  Put(R"("others":[)");
  for (size_t at = 0; at < finding.second.size(); at += 2) {
    const uint32_t other = finding.second[at];
    const double both = finding.second[at + 1];
    if (at > 0) Put(",");
    PutItem(other);
    PutNumber(R"("count":)", both);
    PutNumber(R"(,"confidence":)", both / finding.count);
    PutNumber(R"(,"lift":)",
              both * baskets_ / (static_cast<double>(finding.count) * catalog_.counts[other]));
    Put("}");
  }
  Put("]}\n");
}

void ResultLines::PutModelRule(const Finding& rule) {
  PutNumber("[", rule.count);
  PutNumber(",", rule.first_count);
  PutNumber(",", rule.second[0]);
  for (const uint32_t item : rule.first) PutNumber(",", item);
  Put("]\n");
}

}  // namespace quern::mining
