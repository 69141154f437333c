#include "files/sqlite_source.h"

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <sqlite3.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "cloud/object_store.h"
#include "files/file_sources.h"

namespace quern {
namespace {

constexpr uint64_t kSplitBytes = 4 << 20;
constexpr uint64_t kMostSplits = 256;
constexpr int kBusyMs = 5000;

std::string Quoted(std::string_view name, const char* quote = "\"") {
  return quote + absl::StrReplaceAll(name, {{quote, std::string(quote) + quote}}) + quote;
}

class Database {
 public:
  explicit Database(const InputFile& file) : name_(file.name) {
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(file.path.c_str(), &opened,
                                       SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
    handle_.reset(opened);
    if (status != SQLITE_OK) Fail();
    sqlite3_busy_timeout(opened, kBusyMs);
  }

  // Calls `use` on each row while it returns true.
  void Query(const std::string& sql, const std::function<bool(sqlite3_stmt*)>& use) const {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK) Fail();
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> row(prepared,
                                                                         sqlite3_finalize);
    int status = SQLITE_OK;
    while ((status = sqlite3_step(prepared)) == SQLITE_ROW) {
      if (!use(prepared)) return;
    }
    if (status != SQLITE_DONE) Fail();
  }

  // The first column.
  std::vector<std::string> Texts(const std::string& sql) const {
    std::vector<std::string> texts;
    Query(sql, [&](sqlite3_stmt* row) {
      const auto* const text = reinterpret_cast<const char*>(sqlite3_column_text(row, 0));
      texts.emplace_back(text != nullptr ? text : "");
      return true;
    });
    return texts;
  }

 private:
  [[noreturn]] void Fail() const {
    throw Error(ErrorCode::kBadInput, "{}: {}", name_, sqlite3_errmsg(handle_.get()));
  }

  std::string name_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> handle_{nullptr, sqlite3_close};
};

void Put(sqlite3_value* value, size_t row, ColumnBuilder& column) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_NULL) return column.SetCode(row, kNullCode);
  if (type == SQLITE_INTEGER) return column.SetInteger(row, sqlite3_value_int64(value));
  if (type == SQLITE_FLOAT) return column.SetNumber(row, sqlite3_value_double(value));
  const void* const data =
      type == SQLITE_TEXT ? sqlite3_value_text(value) : sqlite3_value_blob(value);
  const std::string_view bytes(static_cast<const char*>(data), sqlite3_value_bytes(value));
  if (type == SQLITE_TEXT && IsUtf8(bytes)) return column.SetString(row, bytes);
  column.SetString(row, absl::BytesToHexString(bytes));
}

// Commits may be only in the write-ahead log.
std::string VersionOf(const std::string& path) {
  std::string version = path;
  for (const std::string& file : {path, path + "-wal"}) {
    std::error_code error;
    const uint64_t size = std::filesystem::file_size(file, error);
    const auto time = std::filesystem::last_write_time(file, error);
    if (!error && size > 0) version += fmt::format(" {} {}", size, time.time_since_epoch().count());
  }
  return version;
}

class SqliteSource final : public SourceInput {
 public:
  SqliteSource(Context& context, InputFile file, const std::string& table, const Usage& usage)
      : file_(std::move(file)), table_(table), database_(file_), columns_(context) {
    const std::string name = Quoted(table, "'");
    std::vector<std::string> all =
        database_.Texts("SELECT name FROM pragma_table_xinfo(" + name + ") WHERE hidden != 1");
    if (all.empty()) {
      throw Error(ErrorCode::kBadInput, "{} has no table '{}'. Its tables are {}", file_.name,
                  Excerpt(table),
                  ListColumns(database_.Texts("SELECT name FROM sqlite_schema WHERE type IN "
                                              "('table', 'view') AND name NOT GLOB 'sqlite_*'")));
    }
    shape_ = columns_.AddFields(usage, [&] { return all; }, kAnything & ~kObjects);
    for (const std::string& column : all) {
      if (const std::optional<size_t> place = columns_.Find(column)) {
        selected_ += Quoted(column) + ", ";
        places_.push_back(*place);
      }
    }
    ChooseKey(name, all);
    ChooseBounds(context.environment().split_rows != 0);
  }

  Shape shape() const override { return shape_; }
  std::vector<uint64_t> SplitRows() const override {
    return std::vector<uint64_t>(bounds_.size() + 1, 1 + file_.size / 100 / (bounds_.size() + 1));
  }
  std::string Describe() const override {
    return fmt::format("table {} of {}", table_, DescribeFiles({&file_, 1}));
  }

  std::string Fingerprint() const override { return version_; }

  uint64_t Read(const TaskInput& task, const TakeBatch& take) override {
    std::string sql = fmt::format("SELECT {}1 FROM {} WHERE 1", selected_, Quoted(table_));
    if (task.index > 0) sql += fmt::format(" AND {} >= {}", key_, bounds_[task.index - 1]);
    if (task.index < bounds_.size()) sql += fmt::format(" AND {} < {}", key_, bounds_[task.index]);
    // Otherwise the order would depend on whether some index holds the columns that are read.
    if (!order_.empty()) sql += " ORDER BY " + order_;
    columns_.TakeCount();
    size_t rows = 0;
    database_.Query(sql, [&](sqlite3_stmt* row) {
      if (rows == 0) columns_.Start(columns_.batch_rows());
      for (int i = 0; i < std::ssize(places_); ++i) {
        Put(sqlite3_column_value(row, i), rows, columns_[places_[i]]);
      }
      return ++rows < columns_.batch_rows() || columns_.Send(std::exchange(rows, 0), "", take);
    });
    columns_.Send(rows, "", take);
    // Each split is a transaction of its own.
    if (!bounds_.empty() && VersionOf(file_.path) != version_) {
      throw Error(ErrorCode::kBadInput, "{} changed while it was being read. Query a copy of it",
                  file_.name);
    }
    return columns_.TakeCount();
  }

 private:
  void ChooseKey(const std::string& name, const std::vector<std::string>& columns) {
    const std::vector<std::string> without_rowid =
        database_.Texts("SELECT wr FROM pragma_table_list(" + name + ") WHERE type = 'table'");
    if (without_rowid.empty()) return;
    if (without_rowid[0] == "1") {
      for (const std::string& part : database_.Texts("SELECT name FROM pragma_table_info(" + name +
                                                     ") WHERE pk > 0 ORDER BY pk")) {
        if (key_.empty()) key_ = Quoted(part);
        order_ += (order_.empty() ? "" : ", ") + Quoted(part);
      }
      return;
    }
    for (const char* const alias : {"oid", "_rowid_", "rowid"}) {
      const auto hides = [&](const std::string& other) {
        return absl::EqualsIgnoreCase(other, alias);
      };
      if (std::ranges::none_of(columns, hides)) order_ = key_ = alias;
    }
  }

  void ChooseBounds(bool tiny) {
    if (key_.empty()) return;
    const auto end = [&](std::string_view function) {
      std::optional<int64_t> key;
      database_.Query(fmt::format("SELECT {}({}) FROM {}", function, key_, Quoted(table_)),
                      [&](sqlite3_stmt* row) {
                        if (sqlite3_column_type(row, 0) == SQLITE_INTEGER) {
                          key = sqlite3_column_int64(row, 0);
                        }
                        return false;
                      });
      return key;
    };
    const std::optional<int64_t> first = end("min");
    const std::optional<int64_t> last = end("max");
    if (!first || !last) return;
    const uint64_t count = tiny ? 4 : std::min(1 + file_.size / kSplitBytes, kMostSplits);
    const uint64_t step = (static_cast<uint64_t>(*last) - *first) / count;
    for (uint64_t i = 1; i < count && step > 0; ++i) {
      bounds_.push_back(static_cast<int64_t>(*first + i * step));
    }
  }

  const InputFile file_;
  const std::string version_ = VersionOf(file_.path);
  const std::string table_;
  const Database database_;
  RecordColumns columns_;
  Shape shape_;
  std::string selected_;
  std::vector<size_t> places_;  // Among columns_, for each that is selected.
  std::string key_;
  std::string order_;
  std::vector<int64_t> bounds_;  // The first key of each split but the first.
};

}  // namespace

std::shared_ptr<SourceInput> MakeSqliteSource(Context& context, const std::string& path,
                                              const std::string& table, const Usage& usage) {
  if (IsS3(path))
    throw Error(ErrorCode::kBadInput, "SQLite cannot read {}; copy it to a disk", path);
  return std::make_shared<SqliteSource>(context, FindFile(path, context.environment()), table,
                                        usage);
}

}  // namespace quern
