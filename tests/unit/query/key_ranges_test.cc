#include "query/key_ranges.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

namespace quern {
namespace {

Block Sorted(int first, int last, uint64_t rows) {
  return {"", rows, Block::Route::kKeyRange, fmt::format("{:06}", first),
          fmt::format("{:06}", last)};
}

TEST(DivideBlocks, LittleOrUnsortedWorkIsOneTask) {
  EXPECT_EQ(DivideBlocks({}, 10).size(), 1);
  const std::vector<Block> blocks = {{.rows = 1000}, Sorted(0, 5, 4), Sorted(6, 9, 4)};
  const std::vector<TaskOrder> orders = DivideBlocks(blocks, 10);
  ASSERT_EQ(orders.size(), 1);
  EXPECT_EQ(orders[0].blocks.size(), 3);
  EXPECT_FALSE(orders[0].task.from_key || orders[0].task.to_key);
}

TEST(DivideBlocks, EvenWorkIsCutEvenlyIntoBoundedTasks) {
  std::vector<Block> blocks;
  for (int i = 0; i < 1000; ++i) blocks.push_back(Sorted(i * 10, i * 10 + 9, 10));
  const std::vector<TaskOrder> orders = DivideBlocks(blocks, 2500);
  ASSERT_EQ(orders.size(), 4);
  for (const TaskOrder& order : orders) EXPECT_EQ(order.blocks.size(), 250);
  EXPECT_EQ(DivideBlocks(blocks, 1).size(), 250);
}

RC_GTEST_PROP(DivideBlocks, EachKeyHasOneTaskThatGetsItsBlocksInOrder, ()) {
  std::vector<Block> blocks;
  for (int count = *rc::gen::inRange(0, 20); count > 0; --count) {
    const int first = *rc::gen::inRange(0, 30);
    blocks.push_back(Sorted(first, *rc::gen::inRange(first, 30), *rc::gen::inRange(0, 9)));
    if (*rc::gen::inRange(0, 15) == 0) blocks.back().route = Block::Route::kAll;
  }
  const std::vector<TaskOrder> orders = DivideBlocks(blocks, 3);
  for (int number = 0; number < 30; ++number) {
    const std::string key = fmt::format("{:06}", number);
    const auto covers = [&](const TaskOrder& order) {
      return order.task.from_key.value_or("") <= key && key < order.task.to_key.value_or("z");
    };
    RC_ASSERT(std::ranges::count_if(orders, covers) == 1);
    const std::vector<const Block*>& given = std::ranges::find_if(orders, covers)->blocks;
    RC_ASSERT(std::ranges::is_sorted(given));
    for (const Block& block : blocks) {
      if (block.route == Block::Route::kKeyRange && (key < block.first_key || key > block.last_key))
        continue;
      RC_ASSERT(std::ranges::count(given, &block) == 1);
    }
  }
}

}  // namespace
}  // namespace quern
