#include "formats/flattener.h"

#include <simdjson.h>

#include <algorithm>
#include <cstring>

#include "base/datetime.h"
#include "base/short_text.h"

namespace quern {
namespace {

namespace json = simdjson::ondemand;

constexpr size_t kMaxSpreadItems = 32;
constexpr int kMaxSpreadDepth = 16;

// A row is its cells, each one of these and its text, and then one with no path.
struct CellHeader {
  uint32_t path : 30;
  uint32_t kind : 2;
  uint32_t size;
};

Grid::Holds KindOfLiteral(std::string_view text) {
  if (text[0] == 't' || text[0] == 'f') return Grid::kBooleans;
  const bool whole = std::ranges::all_of(text, [](char c) { return c != '.' && c <= '9'; });
  return whole && text.size() <= 18 ? Grid::kIntegers : Grid::kFractions;
}

Grid::Holds KindOfString(std::string_view text) {
  return text.size() == 24 && text.back() == 'Z' && ParseDateTime(text) ? Grid::kDates
                                                                        : Grid::kStrings;
}

}  // namespace

FieldPath& FieldTree::Child(FieldPath& parent, std::string_view name) {
  if (parent.next >= parent.children.size()) parent.next = 0;
  for (size_t i = parent.next; i < std::min(parent.next + 4, parent.children.size()); ++i) {
    if (!SameText(parent.children[i]->name, name)) continue;
    parent.next = i + 1;
    return *parent.children[i];
  }
  if (const auto found = parent.by_name.find(name); found != parent.by_name.end()) {
    return *found->second;
  }
  FieldPath& child =
      paths.emplace_back(static_cast<uint32_t>(paths.size()), parent.id, std::string(name));
  parent.children.push_back(&child);
  parent.by_name.emplace(child.name, &child);
  return child;
}

class Flattener::Impl {
 public:
  const FieldTree& tree() const { return tree_; }

  void FlattenLines(std::string_view lines, Buffer<char>& rows, std::string* telling) {
    const size_t start = rows.size();
    rows.resize(start + lines.size() + (2 * sizeof(CellHeader) * Load(lines)));
    out_ = rows.data() + start;
    FieldPath& root = tree_.paths.front();
    json::document document = parser_.iterate(array_.data(), lines.size() + 1, array_.size());
    for (json::value element : document.get_array()) {
      ++row_;
      const size_t known = telling != nullptr ? tree_.paths.size() : 0;
      Flatten(element, element.is_scalar() ? tree_.Child(root, "value") : root, 0);
      Write({}, {});
      if (telling == nullptr) continue;
      const size_t size = lines.find('\n') + 1;
      if (std::exchange(new_kind_, false) || tree_.paths.size() > known) {
        *telling += lines.substr(0, size);
      }
      lines.remove_prefix(size);
    }
    rows.resize(out_ - rows.data());
  }

 private:
  // The parser takes a scalar as a value only inside an array. Returns the number of its commas,
  // which bounds those of cells and of rows.
  size_t Load(std::string_view lines) {
    array_.clear();
    array_.resize(1 + lines.size() + simdjson::SIMDJSON_PADDING);
    char* const __restrict out = &array_[1];
    size_t commas = 0;
    // Counting in a byte lets the loop be vectorised at its full width.
    for (size_t first = 0; first < lines.size(); first += 128) {
      uint8_t some = 0;
      for (size_t i = first; i < std::min(first + 128, lines.size()); ++i) {
        out[i] = lines[i] == '\n' ? ',' : lines[i];
        some += out[i] == ',' ? 1 : 0;
      }
      commas += some;
    }
    array_[0] = '[';
    array_[lines.size()] = ']';
    escapes_ = lines.find('\\') != std::string_view::npos;
    return commas;
  }

  void Flatten(json::value value, FieldPath& path, int depth) {
    switch (value.type()) {
      case json::json_type::object:
        return FlattenObject(value.get_object(), path, depth);
      case json::json_type::array:
        return FlattenArray(value.get_array(), path, depth);
      case json::json_type::string: {
        const std::string_view token = value.raw_json_token();
        const std::string_view text = escapes_
                                          ? value.get_string(/*allow_replacement=*/true).value()
                                          : token.substr(1, token.size() - 2);
        return Put(path, Cell::Kind::kText, text, KindOfString(text));
      }
      case json::json_type::null:
        return Put(path, Cell::Kind::kNull, "", 0);
      default: {
        const std::string_view text = value.raw_json_token();
        return Put(path, Cell::Kind::kLiteral, text, KindOfLiteral(text));
      }
    }
  }

  void FlattenObject(json::object object, FieldPath& path, int depth) {
    if (depth >= kMaxSpreadDepth) {
      return Put(path, Cell::Kind::kText, object.raw_json(), Grid::kJson);
    }
    path.next = 0;
    for (json::field field : object) {
      const std::string_view name =
          escapes_ ? field.unescaped_key(/*allow_replacement=*/true).value() : field.escaped_key();
      Flatten(field.value(), tree_.Child(path, name), depth + 1);
    }
  }

  void FlattenArray(json::array array, FieldPath& path, int depth) {
    const bool key = depth == 1 && path.name == "key";
    const bool whole = depth == 0 || (depth == 1 && path.name == "value");
    if (!key && (!whole || array.count_elements().value() > kMaxSpreadItems)) {
      return Put(depth == 0 ? tree_.Child(path, "value") : path, Cell::Kind::kText,
                 array.raw_json(), Grid::kJson);
    }
    size_t index = 0;
    for (json::value item : array) {
      Flatten(item, tree_.Child(path, std::to_string(index++)), depth + 1);
    }
  }

  void Put(FieldPath& path, Cell::Kind kind, std::string_view text, uint8_t holds) {
    // Names that differ only in lone surrogates have one path.
    if (std::exchange(path.last_row, row_) == row_) return;
    new_kind_ |= (holds & ~path.holds) != 0;
    path.holds |= holds;
    Write({path.id, static_cast<uint32_t>(kind), static_cast<uint32_t>(text.size())}, text);
  }

  void Write(CellHeader header, std::string_view text) {
    std::memcpy(out_, &header, sizeof header);
    out_ = std::ranges::copy(text, out_ + sizeof header).out;
  }

  FieldTree tree_;
  json::parser parser_;
  Buffer<char> array_;
  bool escapes_ = false;
  bool new_kind_ = false;
  uint64_t row_ = 0;
  char* out_ = nullptr;
};

Flattener::Flattener() : impl_(std::make_unique<Impl>()) {}
Flattener::~Flattener() = default;

const FieldTree& Flattener::tree() const { return impl_->tree(); }

void Flattener::Flatten(std::string_view lines, Buffer<char>& rows, std::string* telling) {
  impl_->FlattenLines(lines, rows, telling);
}

void Flattener::ForEachRow(std::string_view rows, Indexes columns, const Grid::Visit& visit) {
  std::vector<Cell> cells;
  for (const char* at = rows.begin(); at != rows.end();) {
    CellHeader header{};
    std::memcpy(&header, at, sizeof header);
    const std::string_view text(at + sizeof header, header.size);
    at = text.end();
    if (header.path == 0) {
      visit(cells);
      cells.clear();
    } else if (columns[header.path] != kNoColumn) {
      cells.emplace_back(columns[header.path], static_cast<Cell::Kind>(header.kind), text);
    }
  }
}

}  // namespace quern
