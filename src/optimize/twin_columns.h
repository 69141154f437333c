// The functions through which a twin reads rows. See `columns` in optimizer.h.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "optimize/printer.h"
#include "optimize/shapes.h"

namespace quern::optimize {

// Each method declares a constant once, and gives its name.
class TwinColumns {
 public:
  explicit TwinColumns(Edits& edits) : edits_(edits) {}

  // These take a row's number.
  std::string Read(const Path& path);
  std::string Equals(const Path& path, const std::string& text, bool strict);
  // Also takes a name, which is likely to be one of `columns` unless there are none.
  std::string Lookup(const Path& properties, const std::vector<Path>& columns);

  // These take a handle.
  std::string ReadIfPresent(const Path& path);
  std::string Step(const Path& path);
  std::string Record(const Path& path);
  // Takes an array of handles.
  std::string Records();

  // These take the first row and the end. The last two also take an index.
  std::string Handles();
  std::string HandleAt();
  std::string RowAt();

  // Takes two values, and compares them by == or ===.
  std::string StringTest(bool strict);
  // Takes an object and a key, and stores `literal` there.
  std::string SetFlag(std::string_view literal);

  // An expression for the row of `handle`, which throws if that is nullish.
  std::string RowOf(const std::string& handle);

  // Statements for a function whose parameter is kParameter.
  const std::string& declarations() const { return declarations_; }
  static constexpr std::string_view kParameter = "$quern_columns";

 private:
  std::string Declare(const std::string& value);
  std::string Fail();

  Edits& edits_;
  std::map<std::string, std::string> names_;  // By value.
  std::string declarations_;
};

}  // namespace quern::optimize
