#include "mine/model/model.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/json.h"
#include "cloud/any_file_system.h"

namespace quern::mining {
namespace {

[[noreturn]] void Damaged(const std::string& path, uint64_t line, std::string_view cause) {
  throw Error(ErrorCode::kCorrupt, "{}:{}: the model is damaged: {}. Save it again with quern mine",
              path, line, cause);
}

Value ReadHeader(const std::string& path, std::string_view line) {
  if (!line.starts_with(fmt::format(R"({{"format":"{}")", kModelFormat))) {
    throw Error(ErrorCode::kCorrupt, "{} is not a model; make one with quern mine --save", path);
  }
  Value header;
  try {
    header = ParseJson(line);
  } catch (const Error&) {
    Damaged(path, 1, "its first line is not whole");
  }
  if (header.Member("version") != Value::Number(kModelVersion)) {
    throw Error(ErrorCode::kCorrupt, "{} is a model of version {}, and this Quern reads version {}",
                path, ToJson(header.Member("version")), kModelVersion);
  }
  return header;
}

// Takes a line such as "[1,2,3]" off the text.
bool ReadNumbers(std::string_view& text, Buffer<uint32_t>& numbers) {
  numbers.clear();
  const char* at = text.data();
  const char* const end = at + text.size();
  while (at != end && *at == (numbers.empty() ? '[' : ',')) {
    const auto [after, error] = std::from_chars(at + 1, end, numbers.emplace_back());
    if (error != std::errc()) return false;
    at = after;
  }
  if (at == end || *at++ != ']') return false;
  text = {std::find_if(at, end, [](char byte) { return byte != '\r' && byte != '\n'; }), end};
  return true;
}

}  // namespace

Model Model::Load(const std::string& path) {
  const std::unique_ptr<MappedFile> file = AnyFileSystem().Map(path);
  std::string_view text = file->bytes();
  const Value header = ReadHeader(path, text.substr(0, text.find('\n')));
  text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  const auto count = [&](const Value& value) {
    if (!value.is(Value::Kind::kNumber) || value.number() < 0 || value.number() > UINT32_MAX) {
      Damaged(path, 1, "a count is not a number");
    }
    return static_cast<uint32_t>(value.number());
  };

  Model model;
  model.baskets_ = count(header.Member("baskets"));
  model.items_ = header.Member("items");
  model.names_ = header.Member("names");
  const Value counts = header.Member("counts");
  const auto fits = [&](const Value& list) {
    return list.is(Value::Kind::kArray) && list.items().size() == model.items_.items().size();
  };
  if (!fits(model.items_) || !fits(counts) || (!model.names_.nullish() && !fits(model.names_))) {
    Damaged(path, 1, "its lists of items do not agree");
  }
  for (const Value& value : counts.items()) model.counts_.push_back(count(value));
  // An id comes before a name that is spelled the same.
  for (const Value& labels : {model.items_, model.names_}) {
    for (uint32_t number = 0; !labels.nullish() && number < model.counts_.size(); ++number) {
      const Value& label = labels.items()[number];
      if (label.nullish()) continue;
      const std::string key = label.is(Value::Kind::kString) ? label.text() : ToJson(label);
      const std::string_view kept = std::string_view(key).substr(0, Interner::kLongestText);
      if (model.texts_.Add(kept) == model.numbers_.size()) model.numbers_.push_back(number);
    }
  }

  RuleList rules;
  Buffer<uint32_t> numbers;
  uint64_t read = 0;
  for (; !text.empty(); ++read) {
    const auto known = [&](uint32_t item) { return item < model.counts_.size(); };
    if (!ReadNumbers(text, numbers) || numbers.size() < 4 || numbers[0] == 0 ||
        numbers[0] > numbers[1] || !std::all_of(numbers.begin() + 2, numbers.end(), known)) {
      Damaged(path, read + 2, "this line is not a rule");
    }
    rules.Add(Indexes(numbers).subspan(3), numbers[2], numbers[0], numbers[1]);
  }
  if (const uint32_t wanted = count(header.Member("rules")); read != wanted) {
    Damaged(path, read + 1, fmt::format("it has {} of its {} rules", read, wanted));
  }
  model.rules_.emplace(rules, model.counts_.size());
  return model;
}

bool Model::Knows(std::string_view item) const { return texts_.Find(item) != Interner::kAbsent; }

Value Model::Recommend(std::span<const std::string> basket, size_t top) const {
  Buffer<uint32_t> items;
  for (const std::string& text : basket) {
    if (Knows(text)) items.push_back(numbers_[texts_.Find(text)]);
  }
  const auto baskets = static_cast<double>(baskets_);
  Value::Array result;
  for (const RuleTrie::Pick& pick : rules_->Rank(items, top)) {
    // A popular item is the consequent of a rule with no antecedent.
    const bool rule = pick.count > 0;
    const double count = rule ? pick.count : counts_[pick.item];
    const double antecedent_count = rule ? pick.antecedent_count : baskets;
    Value::Array because;
    for (const uint32_t item : rules_->Antecedent(pick)) because.push_back(items_.items()[item]);
    Value::Object fields = {{"item", items_.items()[pick.item]}};
    if (!names_.nullish()) fields.emplace_back("name", names_.items()[pick.item]);
    fields.emplace_back("reason", Value::String(rule ? "rule" : "popular"));
    fields.emplace_back("because", Value::MakeArray(std::move(because)));
    fields.emplace_back("count", Value::Number(count));
    fields.emplace_back("confidence", Value::Number(count / antecedent_count));
    fields.emplace_back("lift",
                        Value::Number(count * baskets / (antecedent_count * counts_[pick.item])));
    result.push_back(Value::MakeObject(std::move(fields)));
  }
  return Value::MakeArray(std::move(result));
}

}  // namespace quern::mining
