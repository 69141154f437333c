// The stages that reshape pages before their items are ranked.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "mine/input/page.h"
#include "mine/stages/stages.h"

namespace quern::mining {
namespace {

constexpr uint64_t kMostSampledTimes = 1 << 20;
constexpr uint64_t kMostTrials = 50'000;

// The numbers below keys.size(), grouped by their key, in order within each group.
struct Groups {
  Groups(Indexes keys, size_t count) : starts(count + 2), members(keys.size()) {
    for (const uint32_t key : keys) ++starts[key + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (uint32_t i = 0; i < keys.size(); ++i) members[starts[keys[i] + 1]++] = i;
  }
  Indexes operator[](size_t key) const {
    return {members.data() + starts[key], members.data() + starts[key + 1]};
  }

  std::vector<uint32_t> starts;
  Buffer<uint32_t> members;
};

// Baskets or parts of them, from any number of pages, with items as one builder numbers them.
struct Parts {
  void Append(const Page& page, PageBuilder& builder) {
    const Buffer<uint32_t> numbers = builder.Numbers(page.vocabulary);
    for (const uint32_t entry : page.contents.entries) entries.push_back(numbers[entry]);
    for (const uint32_t size : page.contents.sizes) starts.push_back(starts.back() + size);
    moments.insert(moments.end(), page.contents.moments.begin(), page.contents.moments.end());
  }
  void AddTo(PageBuilder& builder, size_t part) const {
    for (size_t at = starts[part]; at < starts[part + 1]; ++at) builder.Add(entries[at]);
  }
  Moment moment(size_t part) const { return moments.empty() ? Moment() : moments[part]; }

  Buffer<uint32_t> entries;
  std::vector<uint64_t> starts = {0};
  std::vector<Moment> moments;
};

// Which way round dates such as 03/04/2024 are, from the ones that can be read only one way.
bool DaysComeFirst(uint32_t forms) {
  const auto seen = [&](ParsedTime::Form form) {
    return (forms >> static_cast<int>(form) & 1) != 0;
  };
  const bool day_first = seen(ParsedTime::Form::kDayFirst);
  if (day_first == seen(ParsedTime::Form::kMonthFirst) &&
      (day_first || seen(ParsedTime::Form::kEitherWay))) {
    throw Error(
        ErrorCode::kBadInput,
        "cannot tell whether the baskets' dates are day/month/year or month/day/year; write "
        "them as 2024-04-03");
  }
  return day_first;
}

}  // namespace

void PlanOrders(Job& job, const TaskInput& task, BlockSink& out) {
  uint64_t words = 0;
  for (const Block& block : task.blocks) {
    Forward(out, block, words / job.task_words());
    words += block.rows;
  }
  PutBlock(out, Tag::kNumber, kEveryTask, words / job.task_words() + 1);
}

void SpreadOrders(Job& job, const TaskInput& task, BlockSink& out) {
  const uint64_t partitions = BlocksOf(task, Tag::kNumber).at(0)->rows;
  if (partitions == 1) {
    for (const Block& block : task.blocks) Forward(out, block, 0);
    return;
  }
  uint32_t partition = 0;
  PageBuilder builder(job.options, UINT64_MAX, [&](const Page& page) { page.Put(out, partition); });
  Parts parts;
  TextList ids;
  Buffer<uint32_t> owners;
  Page::ForEach(task, [&](const Page& page) {
    parts.Append(page, builder);
    for (size_t part = 0; part < page.contents.ids.size(); ++part) {
      ids.Add(page.contents.ids[part]);
      owners.push_back(HashBytes(page.contents.ids[part], /*seed=*/1) % partitions);
    }
  });
  const Groups groups(owners, partitions);
  for (; partition < partitions; ++partition) {
    for (const uint32_t part : groups[partition]) {
      parts.AddTo(builder, part);
      builder.EndBasket(ids[part], parts.moment(part));
    }
    builder.Flush();
  }
}

void JoinOrders(Job& job, const TaskInput& task, BlockSink& out) {
  PageBuilder builder(job.options, std::min<uint64_t>(job.task_words() / 4, 1 << 20),
                      [&](const Page& page) { page.Put(out, kEveryTask); });
  Parts parts;
  Interner ids;
  Buffer<uint32_t> baskets;
  Page::ForEach(task, [&](const Page& page) {
    parts.Append(page, builder);
    for (size_t part = 0; part < page.contents.ids.size(); ++part) {
      baskets.push_back(ids.Add(page.contents.ids[part].substr(0, Interner::kLongestText)));
    }
  });
  const Groups groups(baskets, ids.size());
  for (size_t basket = 0; basket < ids.size(); ++basket) {
    Moment moment;
    for (const uint32_t part : groups[basket]) {
      parts.AddTo(builder, part);
      if (!(moment.time <= parts.moment(part).time) && !std::isnan(parts.moment(part).time)) {
        moment = parts.moment(part);
      }
    }
    builder.EndBasket({}, moment);
  }
  builder.Flush();
}

void HoldOut(Job& job, const TaskInput& task, BlockSink& out) {
  uint64_t baskets = 0;
  for (const Block* block : BlocksOf(task, Tag::kVocabulary)) {
    baskets += DecodeBlock<Vocabulary>(*block).baskets;
  }
  std::vector<Moment> sample;
  uint32_t forms = 0;
  uint64_t seen = 0;
  for (const Block* block : BlocksOf(task, Tag::kContents)) {
    for (const Moment moment : PageContents::Read(*block).moments) {
      if (std::isnan(moment.time)) throw Error(ErrorCode::kBadInput, "a basket has no time");
      forms |= 1U << static_cast<int>(moment.form);
      if (seen++ % (baskets / kMostSampledTimes + 1) == 0) sample.push_back(moment);
    }
  }
  const auto time = [day_first = DaysComeFirst(forms)](Moment moment) {
    if (!day_first || moment.form != ParsedTime::Form::kEitherWay) return moment.time;
    return static_cast<double>(SwapDayAndMonth(static_cast<int64_t>(moment.time)));
  };
  std::ranges::sort(sample, {}, time);
  const auto held = static_cast<size_t>(std::round(job.options.holdout * sample.size()));
  if (held == 0 || time(sample[sample.size() - held]) == time(sample[0])) {
    throw Error(ErrorCode::kBadInput,
                "{} leaves no baskets to learn from or none to test on; there are {} in all",
                job.options.Spell("holdout"), baskets);
  }
  const double cutoff = time(sample[sample.size() - held]);

  PageBuilder earlier(job.options, job.task_words() / 4,
                      [&](const Page& page) { page.Put(out, kEveryTask); });
  PageBuilder later(job.options, job.task_words() / 4, [&](const Page& page) {
    PutBlock(out, Tag::kHeldOut, kEveryTask, 0, Encode(page));
  });
  const auto stride = static_cast<uint64_t>(job.options.holdout * baskets) / kMostTrials + 1;
  seen = 0;
  Page::ForEach(task, [&](const Page& page) {
    const std::array numbers = {earlier.Numbers(page.vocabulary), later.Numbers(page.vocabulary)};
    page.contents.ForEach([&](size_t basket, Indexes items) {
      const bool late = time(page.contents.moments[basket]) >= cutoff;
      if (late && (items.size() < 2 || seen++ % stride != 0)) return;
      PageBuilder& builder = late ? later : earlier;
      for (const uint32_t item : items) builder.Add(numbers[late ? 1 : 0][item]);
      builder.EndBasket();
    });
  });
  earlier.Flush();
  later.Flush();
}

}  // namespace quern::mining
