// Files with one basket on each line.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "base/value.h"
#include "exec/context.h"
#include "exec/stage.h"
#include "files/text_files.h"
#include "store/interner.h"

namespace quern::mining {

// The items of some whole baskets.
struct BasketLines {
  Buffer<uint32_t> items;  // Numbers of `texts`.
  Buffer<uint32_t> ends;   // For each line that has items.
  Interner texts;          // It only grows, from one call to the next.
};

// Items are separated by `separator`, where " " stands for spaces and tabs. Without one, each
// file's start decides between tabs, semicolons, bars and commas, or else the largest file's does,
// or else they are spaces. An item may be in double quotes. `take` returns whether to go on, and
// `note` is told of doubts about a file.
void ReadBasketLines(const TextFiles& files, size_t split, std::optional<char> separator,
                     const std::function<bool(const BasketLines&)>& take,
                     const std::function<void(std::string)>& note);

// quern.baskets, which yields arrays. Just before a mining step it has the option `byItem`, and
// then yields {item, first} for each item, where `first` says whether the item starts a basket.
std::shared_ptr<SourceInput> MakeBasketLineSource(Context& context, const Value& options);

}  // namespace quern::mining
