#include "behavior/row_maker.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>

#include "base/datetime.h"

namespace quern {

Vector NumbersOrNull(Buffer<double> numbers) {
  Buffer<uint32_t> codes(numbers.size());
  std::ranges::transform(numbers, codes.begin(), [](double number) {
    return std::isnan(number) ? kNullCode : kNumberCode;
  });
  return {std::move(codes), std::move(numbers)};
}

Vector DateTexts(const Buffer<double>& times) {
  const auto texts = std::make_shared<Extras>();
  absl::flat_hash_map<double, uint32_t> known;
  Vector dates{.extras = texts};
  for (const double time : times) {
    const auto [entry, added] = known.try_emplace(time, kFirstEntry + known.size());
    if (added) texts->values.push_back(Value::String(FormatDate(static_cast<int64_t>(time))));
    dates.codes.push_back(entry->second);
  }
  return dates;
}

}  // namespace quern
