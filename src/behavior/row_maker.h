// The elements that an analysis yields, as columns.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "exec/extension.h"
#include "store/indexes.h"

namespace quern {

// What an analysis found in a batch, for one that finds a row at a time.
template <typename Row>
struct Findings {
  explicit Findings(ColumnBatch& batch) : events(batch) { rows.reserve(batch.size() / 4); }

  size_t size() const { return rows.size(); }

  // A member of each row, or a function of it.
  template <typename Read>
  auto Each(const Read& read) const {
    Buffer<std::decay_t<std::invoke_result_t<Read, const Row&>>> values(rows.size());
    std::ranges::transform(rows, values.begin(), read);
    return values;
  }

  ColumnBatch& events;
  Buffer<Row> rows;
};

// Turns what an analysis found in a batch, a `Found`, into objects. A field that no later step
// reads is never computed.
template <typename Found>
class RowMaker {
 public:
  using Make = std::function<Vector(Found&)>;

  RowMaker(Context& context, Usage usage) : context_(context), usage_(std::move(usage)) {}

  void Add(std::string name, int holds, Make make, const Dictionary* dictionary = nullptr) {
    Shape column = Column(name, holds, std::move(make), dictionary);
    Add(std::move(name), std::move(column));
  }
  void Add(std::string name, Shape shape) {
    fields_.emplace_back(std::move(name), std::move(shape));
  }

  // `places` gives each row's index in `found.events.users()`.
  void AddUser(std::function<Buffer<uint32_t>(Found&)> places) {
    const Dictionary* const users = &context_.snapshot().users();
    const Make make = [=](Found& found) {
      return Vector{Gather(found.events.users()->users, places(found)), {}, users};
    };
    Add("distinct_id", kStrings | kVaried, make, users);
  }

  // A column that is part of the field `name`.
  Shape Column(const std::string& name, int holds, Make make,
               const Dictionary* dictionary = nullptr) {
    Shape column = context_.NewColumn(holds, dictionary);
    if (usage_.whole || usage_.computed_members || usage_.members.contains(name)) {
      columns_.emplace_back(column.column, std::move(make));
    }
    return column;
  }

  // Adds the analysis to the pipeline. `find` is given events that all have a user, and
  // Found::size() counts the rows.
  void Finish(StageBuilder& builder, std::function<Found(ColumnBatch&)> find) {
    const auto transform = [find = std::move(find), columns = columns_](ColumnBatch& batch) {
      // Events without a distinct_id come first, as one user.
      if (const UserRuns& runs = *batch.users(); runs.users[0] < kFirstEntry) {
        batch = batch.Keep(Indexes(Sequence(batch.size())).subspan(runs.starts[1]));
      }
      if (batch.size() == 0) return;
      Found found = find(batch);
      ColumnBatch rows(found.size());
      for (const auto& [column, make] : columns) {
        if (rows.size() > 0) rows.Set(column, make(found));
      }
      batch = std::move(rows);
    };
    builder.pipeline().Add(transform, Shape::Object(fields_));
  }

 private:
  Context& context_;
  const Usage usage_;
  std::vector<std::pair<std::string, Shape>> fields_;
  std::vector<std::pair<uint32_t, Make>> columns_;
};

constexpr int kAnyText = kStrings | kLooseStrings;

// The numbers, with null for NaN.
Vector NumbersOrNull(Buffer<double> numbers);

// The YYYY-MM-DD of each time.
Vector DateTexts(const Buffer<double>& times);

}  // namespace quern
