#include "mine/job.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cstring>

#include "base/json.h"
#include "base/units.h"

namespace quern::mining {
namespace {

// Rules and models shuffle or hold every itemset, where a list only writes it.
constexpr uint64_t kMostDerivedFrom = 100'000'000;
// These are found one at a time, where frequent itemsets come by the thousand.
constexpr uint64_t kMostClosed = 20'000'000;
constexpr uint64_t kMostModelRules = 20'000'000;

template <typename Word>
void Pack(ByteWriter& writer, Indexes numbers) {
  writer.Put<uint8_t>(sizeof(Word));
  writer.Put(Buffer<Word>(numbers.begin(), numbers.end()));
}

template <typename Word>
Buffer<uint32_t> Unpack(ByteReader& reader) {
  const std::string_view bytes = reader.GetRaw(reader.Get<uint64_t>() * sizeof(Word));
  Buffer<uint32_t> numbers(bytes.size() / sizeof(Word));
  for (size_t i = 0; i < numbers.size(); ++i) {
    Word word = 0;
    std::memcpy(&word, bytes.data() + i * sizeof word, sizeof word);
    numbers[i] = word;
  }
  return numbers;
}

}  // namespace

Options Options::Read(const Value& options) {
  const auto number = [&](std::string_view name) -> std::optional<double> {
    const Value value = options.Member(name);
    return value.is(Value::Kind::kNumber) ? std::optional(value.number()) : std::nullopt;
  };
  const auto count = [&](std::string_view name) -> std::optional<uint32_t> {
    const std::optional<double> value = number(name);
    if (!value) return std::nullopt;
    return static_cast<uint32_t>(std::min<double>(*value, UINT32_MAX));
  };
  const auto has = [&](std::string_view name, std::string_view word) {
    return options.Member(name) == Value::String(word);
  };
  const auto on = [&](std::string_view name) { return options.Member(name) == Value::Bool(true); };

  Options result;
  if (has("target", "rules")) result.target = Target::kRules;
  if (has("target", "together")) result.target = Target::kCompanions;
  if (has("target", "closed")) result.family = Family::kClosed;
  if (has("target", "maximal")) result.family = Family::kMaximal;
  if (has("method", "fpgrowth")) result.method = Method::kFpGrowth;
  if (has("method", "combinations")) result.method = Method::kCombinations;
  if (has("input", "orders")) result.input = Input::kOrderLines;
  if (has("input", "items")) result.input = Input::kItems;
  result.min_count = count("minCount");
  result.min_support = number("minSupport");
  result.min_confidence = number("minConfidence");
  result.min_size = count("minSize").value_or(result.min_size);
  result.max_size = count("maxSize").value_or(result.max_size);
  result.max_consequent = count("maxConsequent").value_or(result.max_consequent);
  result.top = count("top").value_or(result.top);
  if (has("target", "pairs")) result.min_size = result.max_size = 2;
  if (const auto limit = number("limit")) result.limit = std::min(*limit, 0x1p63);
  result.holdout = number("holdout").value_or(0);
  if (on("countOnly")) result.product = Product::kCount;
  if (on("model")) result.product = Product::kModel;
  if (result.holdout > 0) result.product = Product::kEvaluation;
  // For a model of a given size, pairs at a low threshold recommend better than longer rules.
  const bool bounded =
      result.min_count || result.min_support || count("minSize") || count("maxSize");
  if (result.recommends() && !bounded) result.max_size = 2;
  result.named = on("named");
  result.timed = on("timed");
  result.from_command = on("flags");
  return result;
}

double Options::Confidence() const { return min_confidence.value_or(recommends() ? 0.02 : 0.5); }

std::string Options::Spell(std::string_view flag) const {
  if (from_command) return fmt::format("--{}", flag);
  std::string name(flag);
  if (const size_t dash = name.find('-'); dash != std::string::npos) {
    name.replace(dash, 2, 1, absl::ascii_toupper(name[dash + 1]));
  }
  return name;
}

Value ItemValue(std::string_view item) {
  return item.starts_with(kJsonMark) ? ParseJson(item.substr(1)) : Value::String(item);
}

Buffer<uint32_t> Catalog::Owners() const {
  Buffer<uint32_t> owners;
  for (uint32_t owner = 0; owner < ranges.size(); ++owner) owners.resize(ranges[owner].end, owner);
  return owners;
}

void PutBlock(BlockSink& out, Tag tag, std::optional<uint32_t> partition, uint64_t rows,
              std::string bytes) {
  Forward(out, {.bytes = std::move(bytes), .rows = rows, .first_key = {static_cast<char>(tag)}},
          partition);
}

void Forward(BlockSink& out, Block block, std::optional<uint32_t> partition) {
  block.route = partition ? Block::Route::kPartition : Block::Route::kAll;
  block.partition = partition.value_or(0);
  out.Put(std::move(block));
}

Blocks BlocksOf(const TaskInput& task, Tag tag) {
  Blocks blocks;
  for (const Block& block : task.blocks) {
    if (block.first_key.starts_with(static_cast<char>(tag))) blocks.push_back(&block);
  }
  return blocks;
}

void PutPacked(ByteWriter& writer, Indexes numbers) {
  uint32_t bits = 0;
  for (const uint32_t number : numbers) bits |= number;
  if (bits <= UINT8_MAX) return Pack<uint8_t>(writer, numbers);
  if (bits <= UINT16_MAX) return Pack<uint16_t>(writer, numbers);
  Pack<uint32_t>(writer, numbers);
}

Buffer<uint32_t> GetPacked(ByteReader& reader) {
  const auto width = reader.Get<uint8_t>();
  if (width == 1) return Unpack<uint8_t>(reader);
  return width == 2 ? Unpack<uint16_t>(reader) : Unpack<uint32_t>(reader);
}

const Catalog& Job::CatalogOf(const TaskInput& task) {
  if (!catalog_) catalog_ = DecodeBlock<Catalog>(*BlocksOf(task, Tag::kCatalog).at(0));
  return *catalog_;
}

const Catalog& Job::Carry(const TaskInput& task, BlockSink& out) {
  if (task.index == 0) Forward(out, *BlocksOf(task, Tag::kCatalog).at(0), kEveryTask);
  return CatalogOf(task);
}

Goal Job::MinedGoal(uint32_t min_count) const {
  if (!options.derived()) return {options.family, min_count, options.min_size, options.max_size};
  // Only a set with one more item can show that a set is not closed or not maximal.
  const bool one_more = options.target == Target::kItemsets && options.max_size != kAnySize;
  return {.min_count = min_count, .max_size = options.max_size + (one_more ? 1 : 0)};
}

uint64_t Job::MostMined() const { return options.derived() ? kMostDerivedFrom : MostResults(); }

uint64_t Job::MostResults() const {
  if (options.limit) return UINT64_MAX;
  if (options.product == Product::kCount) return UINT64_MAX - 1;
  if (options.recommends()) return kMostModelRules;
  return std::min(options.most_results,
                  options.family == Family::kFrequent ? UINT64_MAX : kMostClosed);
}

void Job::Refuse(uint64_t most, bool mined) const {
  const bool rules = options.target == Target::kRules;
  std::string advice = fmt::format("Raise {} or {}, or set {}", options.Spell("min-count"),
                                   options.Spell("min-support"), options.Spell("max-size"));
  if (rules && !mined) advice += fmt::format(" or {}", options.Spell("min-confidence"));
  if (!mined || !options.derived()) {
    advice += fmt::format(". With {} N, up to N are given", options.Spell("limit"));
  }
  if (options.target == Target::kItemsets && options.family == Family::kFrequent) {
    advice += ", and the targets closed and maximal leave out the sets that others imply";
  }
  throw Error(ErrorCode::kSizeLimit,
              "too many results: more than {} {} have a count of {} or more. {}", FormatCount(most),
              rules && !mined ? "rules" : "itemsets",
              FormatCount(catalog_ ? catalog_->min_count : 1), advice);
}

}  // namespace quern::mining
