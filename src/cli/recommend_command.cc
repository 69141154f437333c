#include "base/display.h"
#include "base/json.h"
#include "cli/mine.h"
#include "cli/spooled_inputs.h"
#include "mine/input/basket_lines.h"
#include "mine/model/model.h"

namespace quern {
namespace {

class RecommendCommand : public Command {
  void Declare(Flags& flags) override {
    flags.List("ITEM", "", "The basket's ids or names; with none, the most popular are shown",
               items_);
    flags.Text("--model", "FILE", "Saved by quern mine --save", model_).required = true;
    flags.Count("--top", "How many items to recommend (default: 10)", top_, 1,
                mining::kMostRecommendations);
    flags.List("--baskets", "PATH", "Recommend for each line of a file, or of - for standard input",
               paths_);
    flags.Add(SeparatorFlag(separator_));
    flags.Text("--encoding", "NAME", "Such as windows-1252 (default: UTF-8)", reading_.encoding);
    output_.Declare(flags, OutputSink::Content::kElements);
  }

  void Run() override {
    if (!paths_.empty() && !items_.empty()) {
      throw Error(ErrorCode::kUsage, "give a basket's items or --baskets, not both");
    }
    const mining::Model model = mining::Model::Load(model_);
    output_.Open(OutputSink::Content::kElements, [] {});
    if (paths_.empty()) {
      ForOneBasket(model);
    } else {
      ForEachLine(model);
    }
    output_.Commit();
  }

  void ForOneBasket(const mining::Model& model) {
    for (const std::string& item : items_) {
      if (model.Knows(item)) continue;
      const bool list = item.find(',') != std::string::npos;
      Note(fmt::format("The model does not know '{}'.{}", item,
                       list ? " Give each item as an argument of its own." : ""));
    }
    const Value picks = model.Recommend(items_, top_);
    std::string lines;
    for (const Value& pick : picks.items()) lines.append(ToJson(pick)) += '\n';
    if (!lines.empty()) output_.Write(0, std::move(lines));
  }

  void ForEachLine(const mining::Model& model) {
    const auto answer = [&](const mining::BasketLines& baskets) {
      std::string lines;
      uint32_t at = 0;
      for (const uint32_t end : baskets.ends) {
        ThrowIfInterrupted();
        std::vector<std::string> items;
        for (; at < end; ++at) items.emplace_back(baskets.texts.texts()[baskets.items[at]]);
        Value::Array basket;
        for (const std::string& item : items) basket.push_back(Value::String(item));
        AppendJson(Value::MakeObject({{"basket", Value::MakeArray(std::move(basket))},
                                      {"recommendations", model.Recommend(items, top_)}}),
                   lines);
        lines += '\n';
      }
      if (!lines.empty()) output_.Write(0, std::move(lines));
      return true;
    };
    const SpooledInputs inputs(paths_);
    const TextFiles files(FindFiles(inputs.paths(), {}), reading_);
    for (size_t split = 0; split < files.SplitBytes().size(); ++split) {
      mining::ReadBasketLines(files, split, separator_, answer, Note);
    }
  }

  static void Note(const std::string& text) {
    fmt::print(stderr, "{}\n", EscapeControls(text, ""));
  }

  std::vector<std::string> items_;
  std::vector<std::string> paths_;
  std::string model_;
  uint32_t top_ = 10;
  std::optional<char> separator_;
  TextFileOptions reading_;
  OutputSink output_;
};

const bool kAdded = AddCommand<RecommendCommand>("recommend", "Rank products for a basket");
const bool kMineAdded = MineCommand::Add();

}  // namespace
}  // namespace quern
