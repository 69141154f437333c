#include "mine/input/basket_output.h"

#include <cmath>

#include "base/json.h"
#include "formats/text_reader.h"

namespace quern::mining {
namespace {

constexpr uint32_t kUnseen = UINT32_MAX;
constexpr uint32_t kBlank = UINT32_MAX - 1;

// Empty for null and undefined. The result may be kept in `scratch`.
std::string_view ItemText(const Value& value, std::string& scratch) {
  if (value.is(Value::Kind::kString)) return value.text();
  if (value.nullish()) return {};
  scratch = kJsonMark;
  AppendJson(value, scratch);
  return scratch;
}

// The same for a cell, which also loses the spaces around it.
std::string_view CellText(const Vector& vector, size_t row, std::string& scratch) {
  const uint32_t code = vector.code(row);
  if (code >= vector.first_extra()) {
    return Trim(ItemText(vector.extras->values[code - vector.first_extra()], scratch));
  }
  if (code >= kFirstEntry) return Trim(vector.dictionary->Text(code - kFirstEntry));
  return ItemText(vector.At(row), scratch);
}

Moment MomentOf(const Value& value) {
  if (value.is(Value::Kind::kNumber) || value.is(Value::Kind::kDate)) return {value.number()};
  const bool text = value.is(Value::Kind::kString);
  if (value.nullish() || (text && Trim(value.text()).empty())) return {};
  if (const auto parsed = text ? ParseTime(Trim(value.text()), std::nullopt) : std::nullopt) {
    return {static_cast<double>(parsed->milliseconds), parsed->form};
  }
  throw Error(ErrorCode::kBadInput, "a basket's time is {}, which is not a date or a time",
              Excerpt(ToJson(value)));
}

class BasketOutput final : public StageOutput {
 public:
  BasketOutput(std::shared_ptr<Job> job, std::vector<uint32_t> columns)
      : job_(std::move(job)), options_(job_->options), columns_(std::move(columns)) {}

  void Start(const TaskInput& task, BlockSink& out) override {
    const uint64_t words = job_->task_words() / (options_.input == Input::kOrderLines ? 1 : 4);
    builder_.emplace(options_, words, [&out](const Page& page) { page.Put(out, kEveryTask); });
    numbers_.clear();
    id_.clear();
    moment_ = {};
    place_ = std::ldexp(task.index, 32);
  }

  void Add(ColumnBatch& batch) override {
    const Vector& first = batch.Column(columns_[0]);
    if (options_.input == Input::kArrays) {
      for (size_t row = 0; row < batch.size(); ++row) {
        AddArray(first.At(row), *builder_);
        EndBasket();
      }
      return;
    }
    if (first.extras && std::exchange(extras_id_, first.extras->id) != first.extras->id) {
      numbers_.resize(first.first_extra(), kUnseen);
    }
    if (numbers_.size() < first.code_limit()) numbers_.resize(first.code_limit(), kUnseen);
    if (options_.input == Input::kOrderLines) return AddOrderLines(batch);
    const Vector& starts = batch.Column(columns_[1]);
    for (size_t row = 0; row < first.codes.size(); ++row) {
      if (starts.codes[row] == kTrueCode) EndBasket();
      const uint32_t number = Number(first, row);
      if (number != kBlank) builder_->Add(number);
    }
  }

  void Finish() override {
    EndBasket();
    builder_->Flush();
    builder_.reset();
  }

 private:
  uint32_t Number(const Vector& items, size_t row) {
    const uint32_t code = items.code(row);
    if (numbers_[code] != kUnseen) return numbers_[code];
    const std::string_view text = CellText(items, row, scratch_);
    const uint32_t number = text.empty() ? kBlank : builder_->Number(text);
    if (code >= kFirstEntry) numbers_[code] = number;
    return number;
  }

  // Lines of one order that follow each other make a part of its basket.
  void AddOrderLines(ColumnBatch& batch) {
    const Vector& items = batch.Column(columns_[0]);
    const Vector& ids = batch.Column(columns_[1]);
    const Vector* const names = options_.named ? &batch.Column(columns_[2]) : nullptr;
    const Vector* const times = options_.timed ? &batch.Column(columns_.back()) : nullptr;
    std::string name_scratch;
    double skipped = 0;
    uint32_t last_code = kUndefinedCode;
    for (size_t row = 0; row < batch.size(); ++row) {
      if (last_code < kFirstEntry || ids.code(row) != last_code) {
        last_code = ids.code(row);
        const std::string_view id = CellText(ids, row, scratch_);
        if (id != id_) {
          EndBasket();
          id_ = id;
        }
      }
      uint32_t number = id_.empty() ? kBlank : Number(items, row);
      if (names != nullptr && !id_.empty() && (number == kBlank || builder_->lacks_name(number))) {
        // A line with no item code is known by its name.
        const std::string_view name = CellText(*names, row, name_scratch);
        const std::string_view item = number == kBlank ? name : CellText(items, row, scratch_);
        if (!item.empty()) number = builder_->Number(item, name);
      }
      if (number == kBlank) {
        ++skipped;
        continue;
      }
      builder_->Add(number);
      if (times != nullptr && std::isnan(moment_.time)) moment_ = MomentOf(times->At(row));
    }
    if (skipped > 0) job_->environment.counters["order lines with no basket or no item"] += skipped;
  }

  void EndBasket() {
    builder_->EndBasket(id_, options_.timed ? std::exchange(moment_, {}) : Moment{++place_});
  }

  const std::shared_ptr<Job> job_;
  const Options& options_;
  const std::vector<uint32_t> columns_;
  std::optional<PageBuilder> builder_;
  std::vector<uint32_t> numbers_;  // By the item column's code.
  uint64_t extras_id_ = 0;
  std::string id_;
  std::string scratch_;
  Moment moment_;
  double place_ = 0;
};

}  // namespace

std::shared_ptr<StageOutput> MakeBasketOutput(std::shared_ptr<Job> job,
                                              std::vector<uint32_t> columns) {
  return std::make_shared<BasketOutput>(std::move(job), std::move(columns));
}

void AddArray(const Value& element, PageBuilder& builder) {
  Value basket = element.Parsed();
  if (basket.is(Value::Kind::kObject) && !basket.Member("key").nullish()) {
    basket = basket.Member("value").Parsed();
  }
  if (basket.nullish()) return;
  if (!basket.is(Value::Kind::kArray)) {
    throw Error(ErrorCode::kBadInput,
                "a basket must be an array of items, but one is {}. Write a Set as [...set], and "
                "for order lines name the basket's and the item's columns",
                Excerpt(ToJson(element)));
  }
  std::string scratch;
  for (const Value& item : basket.items()) {
    const std::string_view text = ItemText(item, scratch);
    if (!text.empty()) builder.Add(builder.Number(text));
  }
}

}  // namespace quern::mining
