#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "exec/context.h"
#include "exec/stage.h"
#include "files/column_builder.h"
#include "plan/usage.h"

namespace quern {

// Whether a record that has just the members that `usage` names can stand for the whole.
bool NamesAllItReads(const Usage& usage);

// The columns that a source fills, batch by batch.
class RecordColumns {
 public:
  explicit RecordColumns(Context& context) : context_(context) {}

  // Adds the column numbered size().
  Shape Add(int holds);
  // Adds a column for each field that `usage` observes, or else for each that `all` lists, and
  // gives the shape of the records. A `file_field` takes the place of any field of its name.
  Shape AddFields(const Usage& usage, const std::function<std::vector<std::string>()>& all,
                  int holds, const std::optional<std::string>& file_field = {});
  // The column that Send fills with the file's name.
  Shape AddFileName();

  size_t size() const { return ids_.size(); }
  // The column of a field that AddFields added.
  std::optional<size_t> Find(std::string_view name) const;
  const std::vector<std::string>& names() const { return names_; }
  ColumnBuilder& operator[](size_t column) { return builders_[column]; }

  size_t batch_rows() const { return context_.environment().rows_per_batch(); }
  void Start(size_t rows);
  // Hands on the first `rows` rows. Returns whether more are wanted.
  bool Send(size_t rows, const std::string& file, const TakeBatch& take);

  // Sends `rows` rows in batches, each of which `fill` sets, given its first row and its size.
  bool SendAll(size_t rows, const std::string& file, const TakeBatch& take,
               const std::function<void(size_t first, size_t count)>& fill);

  // The rows sent since the last call.
  uint64_t TakeCount() { return std::exchange(count_, 0); }

 private:
  Context& context_;
  std::vector<uint32_t> ids_;
  std::vector<std::string> names_;
  std::map<std::string, size_t, std::less<>> by_name_;
  std::vector<ColumnBuilder> builders_;
  std::optional<uint32_t> file_id_;
  uint64_t count_ = 0;
};

}  // namespace quern
