#include "cli/mine.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <filesystem>

#include "base/json.h"
#include "cli/spooled_inputs.h"
#include "mine/model/model.h"

namespace quern {
namespace {

constexpr std::string_view kScript =
    "function main() { return quern[params.source](params.paths, params.reading)"
    "[params.method](params.options); }";

void Refuse(bool wrong, std::string_view reason) {
  if (wrong) throw Error(ErrorCode::kUsage, "{}", reason);
}

// Whether the name says that a file holds nested records, or arrays, and not cells of text.
bool IsNested(std::string_view path) {
  const std::string name = absl::AsciiStrToLower(std::filesystem::path(path).filename().string());
  return std::ranges::any_of(
      std::array{".json", ".ndjson", ".parquet"},
      [&](const char* extension) { return name.find(extension) != std::string::npos; });
}

std::vector<std::pair<std::string_view, std::string>> Words(
    std::initializer_list<std::string_view> words) {
  std::vector<std::pair<std::string_view, std::string>> choices;
  for (const std::string_view word : words) choices.emplace_back(word, word);
  return choices;
}

}  // namespace

Flag SeparatorFlag(std::optional<char>& separator) {
  return {"--separator", "CHAR", "One character, space or tab (default: found from the file)",
          [&separator](const std::string& text) {
            const std::string meant = text == "space"                  ? " "
                                      : text == "tab" || text == "\\t" ? "\t"
                                                                       : text;
            Refuse(meant.size() != 1 || meant == "\"" ||
                       (meant != "\t" && !absl::ascii_isprint(meant[0])),
                   "it must be one character, space or tab");
            separator = meant[0];
          }};
}

void MineCommand::CountOption(Flags& flags, std::string flag, std::string option,
                              std::string help) {
  flags.Add({std::move(flag), "N", std::move(help), [=, this](const std::string& text) {
               uint64_t count = 0;
               Refuse(!absl::SimpleAtoi(text, &count) || count == 0,
                      fmt::format("'{}' is not a whole number from 1", text));
               options_.emplace_back(option, Value::Number(static_cast<double>(count)));
             }});
}

void MineCommand::FractionOption(Flags& flags, std::string flag, std::string option,
                                 std::string help) {
  flags.Add({std::move(flag), "FRACTION", std::move(help), [=, this](const std::string& text) {
               // An exponent divides by 100 before the one rounding, which keeps 28% equal to 0.28.
               const std::string decimal =
                   text.ends_with('%') ? text.substr(0, text.size() - 1) + "e-2" : text;
               double fraction = 0;
               Refuse(!absl::SimpleAtod(decimal, &fraction) || !(fraction >= 0 && fraction <= 1),
                      fmt::format("'{}' is not a fraction from 0 to 1, such as 0.05 or 5%", text));
               options_.emplace_back(option, Value::Number(fraction));
             }});
}

void MineCommand::Declare(Flags& flags) {
  flags.List("PATH", "", "Files, folders or globs, or - for standard input", paths_).required =
      true;
  flags.Choice("--target", "What to find (default: frequent, or rules for a model)", target_,
               Words({"pairs", "frequent", "closed", "maximal", "rules", "together"}));
  CountOption(flags, "--min-count", "minCount",
              "In at least N baskets (default: chosen and shown)");
  FractionOption(flags, "--min-support", "minSupport", "In at least this share of the baskets");
  FractionOption(flags, "--min-confidence", "minConfidence",
                 "Of a rule (default: 0.5, or 0.02 for a model)");
  CountOption(flags, "--min-size", "minSize", "The fewest items in an itemset or a rule");
  CountOption(flags, "--max-size", "maxSize", "The most items in an itemset or a rule");
  CountOption(flags, "--max-consequent", "maxConsequent",
              "The most items after a rule's arrow (default: 1)");
  flags.Choice("--method", "Default: auto", method_, Words({"auto", "fpgrowth", "combinations"}));
  flags.Switch("--count-only", "Print only the number of results", count_only_);
  CountOption(flags, "--limit", "limit", "Only the N best: by count, or for rules by lift");
  flags.Text("--basket", "COLUMN", "Read order lines: the order's id", basket_);
  flags.Text("--item", "COLUMN", "The product's id", item_);
  flags.Text("--name", "COLUMN", "The product's name, to show beside its id", name_);
  flags.Add(SeparatorFlag(separator_));
  flags.Text("--encoding", "NAME", "Such as windows-1252 (default: UTF-8)", encoding_);
  flags.Switch("--skip-bad-rows", "Leave out order lines that cannot be read", skip_bad_rows_);
  flags.Text("--save", "FILE", "Write a model for quern recommend", save_);
  FractionOption(flags, "--holdout", "holdout", "Test a model on this share of the latest baskets");
  flags.Text("--time", "COLUMN", "For --holdout (default: the order of the input)", time_);
  CountOption(flags, "--top", "top", "Companions of an item, or guesses in a test (default: 10)");
  runner_.Declare(flags);
}

bool MineCommand::Has(std::string_view option) const {
  return std::ranges::any_of(options_, [&](const auto& field) { return field.first == option; });
}

void MineCommand::CheckFlags() {
  const bool recommends = save_ || Has("holdout");
  const bool of_rules = Has("minConfidence") || Has("maxConsequent");
  if (target_.empty()) target_ = recommends || of_rules ? "rules" : "frequent";
  Refuse(target_ == "pairs" && Has("minSize"), "pairs have two items, so they take no --min-size");
  if (recommends && target_ == "pairs") {
    target_ = "rules";
    std::erase_if(options_, [](const auto& field) { return field.first == "maxSize"; });
    options_.emplace_back("maxSize", Value::Number(2));
  }
  const Value options = Value::MakeObject(options_);
  const auto number = [&](std::string_view name, double usual) {
    return Has(name) ? options.Member(name).number() : usual;
  };
  Refuse(Has("minCount") && Has("minSupport"), "give --min-count or --min-support, not both");
  Refuse(number("minSize", 1) > number("maxSize", HUGE_VAL), "--min-size is above --max-size");
  Refuse(basket_.has_value() != item_.has_value(), "order lines need both --basket and --item");
  Refuse((name_ || time_) && !item_,
         "--name and --time need order lines: give --basket and --item");
  Refuse(time_ && !Has("holdout"), "--time is for --holdout");
  Refuse(of_rules && target_ != "rules",
         "--min-confidence and --max-consequent need --target rules");
  Refuse(skip_bad_rows_ && !item_, "--skip-bad-rows needs --basket and --item");
  Refuse(recommends && target_ != "rules", "a model is made of rules or pairs; leave out --target");
  Refuse(recommends && number("maxConsequent", 1) != 1, "a model's rules have one consequent");
  Refuse(recommends && count_only_, "--count-only does not go with --save or --holdout");
  Refuse(save_ && Has("holdout"), "--holdout only tests; run again without it to --save a model");
  Refuse(save_ && runner_.output().has_path(), "--save writes only the model, so it takes no -o");
  Refuse(number("holdout", 0.5) == 0 || number("holdout", 0.5) == 1,
         "--holdout must be between 0 and 1");
  Refuse(Has("top") && target_ != "together" && !Has("holdout"),
         "--top is for --target together and --holdout; --limit gives the best results");
  Refuse(Has("holdout") && number("top", 1) > mining::kMostRecommendations,
         "--top can be at most 1000");
  Refuse(target_ == "together" && (Has("minSize") || Has("maxSize") || !method_.empty()),
         "--target together takes no sizes and no --method");
}

QuerySpec MineCommand::Spec(const std::vector<std::string>& paths) const {
  const bool nested = std::ranges::all_of(paths, IsNested);
  Value::Object options = options_;
  Value::Array columns;
  for (const auto& [option, column] : {std::pair("basket", basket_), std::pair("item", item_),
                                       std::pair("name", name_), std::pair("time", time_)}) {
    if (!column) continue;
    const Value name = Value::String(*column);
    // Only in nested records does a dot lead to a field.
    const bool path = nested && column->find('.') != std::string::npos;
    options.emplace_back(option, path ? name : Value::MakeArray({name}));
    if (!path) columns.push_back(name);
  }
  const bool itemsets = target_ != "rules" && target_ != "together";
  if (itemsets) options.emplace_back("target", Value::String(target_));
  if (!method_.empty()) options.emplace_back("method", Value::String(method_));
  if (count_only_) options.emplace_back("countOnly", Value::Bool(true));
  if (save_) options.emplace_back("model", Value::Bool(true));
  options.emplace_back("flags", Value::Bool(true));

  Value::Object reading;
  if (separator_) reading.emplace_back("separator", Value::String({&*separator_, 1}));
  if (encoding_) reading.emplace_back("encoding", Value::String(*encoding_));
  if (item_ || nested) reading.emplace_back("flags", Value::Bool(true));
  if (skip_bad_rows_) reading.emplace_back("skipBadRows", Value::Bool(true));
  if (item_) {
    reading.emplace_back("text", Value::Bool(true));
    reading.emplace_back("require", Value::MakeArray(std::move(columns)));
  }
  Value::Array names;
  for (const std::string& path : paths) names.push_back(Value::String(path));
  const std::string_view method = itemsets             ? "itemsets"
                                  : target_ == "rules" ? "rules"
                                                       : "boughtTogether";
  const Value params =
      Value::MakeObject({{"source", Value::String(item_ || nested ? "files" : "baskets")},
                         {"paths", Value::MakeArray(std::move(names))},
                         {"reading", Value::MakeObject(std::move(reading))},
                         {"method", Value::String(method)},
                         {"options", Value::MakeObject(std::move(options))}});
  return {.script = std::string(kScript), .script_name = "<mine>", .params = ToJson(params)};
}

void MineCommand::Run() {
  CheckFlags();
  if (save_) runner_.output().set_path(*save_);
  if (save_ || count_only_) runner_.output().set_format(ResultFormat::kJsonLines);
  std::optional<SpooledInputs> inputs;
  runner_.Run([&] { return Spec(inputs.emplace(paths_).paths()); });
}

}  // namespace quern
