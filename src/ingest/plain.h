// Records of no vendor's shape, whose columns are named by flags or have the usual names.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ingest/row_collector.h"

namespace quern {

// Which column plays each role in one file.
class PlainColumns {
 public:
  enum Role : uint8_t { kEvent, kUser, kTime };

  explicit PlainColumns(const ImportOptions& options);

  // How many roles some of `fields` could play.
  int Score(std::span<const Field> fields) const;
  // Whether flags say that the record is plain, whatever it looks like. --user counts `by_user`.
  bool Claims(const Record& record, bool by_user) const;

  // Fills the roles that are still open. These throw kUsage if several columns could play one.
  void Resolve(std::span<const Field> fields);
  void Merge(const PlainColumns& other);
  // Throws kUsage if a role is open, unless it is the user's and `anonymous` is set.
  void RequireComplete(bool anonymous) const;

  bool used() const { return !seen_.empty(); }
  // The column that plays a role in `fields`, or null.
  const Field* Find(Role role, std::span<const Field> fields) const {
    return taken_[role] ? FindField(fields, *taken_[role]) : nullptr;
  }
  // The name of every event, if no column has it.
  const std::optional<std::string>& constant_name() const { return constant_name_; }
  // A sentence on the columns that no flag named, or nothing.
  std::string Describe() const;

 private:
  std::vector<std::string_view> Candidates(Role role, std::span<const Field> fields) const;
  void Take(Role role, std::vector<std::string_view> names);
  void TakeForInvoiceLines();

  std::array<std::optional<std::string>, 3> named_;
  std::array<bool, 3> needed_;
  std::array<std::optional<std::string>, 3> taken_;
  std::optional<std::string> constant_name_;
  bool invoice_lines_ = false;
  std::string seen_;  // The columns of the first record, for messages.
};

class PlainReader {
 public:
  PlainReader(const ImportOptions& options, PlainColumns& columns, RowCollector& rows)
      : options_(options), columns_(columns), rows_(rows) {}

  // Throws kBadInput for a bad row.
  void Read(const Record& record, std::optional<std::span<const Field>> properties);
  // Called before a record whose fields have other names than the last one's.
  void ExpectOtherFields() { placed_ = false; }

 private:
  void Place(std::span<const Field> fields);

  const ImportOptions& options_;
  PlainColumns& columns_;
  RowCollector& rows_;
  // Where the roles, and then the key, are among the fields, or else the number of fields.
  std::array<size_t, 4> places_{};
  bool placed_ = false;
  std::vector<Field> all_;
  std::vector<Field> properties_;
};

}  // namespace quern
