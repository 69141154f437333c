#include "formats/grid.h"

#include <simdjson.h>

#include <algorithm>
#include <deque>
#include <map>

#include "base/bytes.h"
#include "base/datetime.h"
#include "base/file_system.h"
#include "base/process.h"
#include "base/short_text.h"

namespace quern {
namespace {

namespace json = simdjson::ondemand;

constexpr size_t kChunkBytes = 8 << 20;
constexpr size_t kMaxSpreadItems = 32;
constexpr int kMaxSpreadDepth = 16;
constexpr uint32_t kNone = UINT32_MAX;

// A path into the elements. Paths form a tree, so that {"a.b": 1} and {"a": {"b": 2}} keep apart.
struct Path {
  uint32_t id = 0;
  std::string name;
  std::vector<Path*> children;
  std::map<std::string_view, Path*> by_name;
  size_t next = 0;  // The child that is likely to come next.
  uint8_t holds = 0;
  uint32_t column = kNone;
};

// Rows of (path, kind, text), each ended by kNone: first those in the file, then the rest.
struct Part {
  std::vector<std::pair<uint64_t, size_t>> spilled;
  ByteWriter held;
  uint64_t rows = 0;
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

class Grid::Impl {
 public:
  void SelectPart(uint32_t part) { part_ = &parts_[part]; }

  void Add(std::string lines) {
    ForEachElement(std::move(lines), [&](size_t before) {
      part_->held.Put(kNone);
      ++part_->rows;
      held_ += part_->held.bytes().size() - before;
      if (held_ >= kChunkBytes) Spill();
    });
  }

  std::string Survey(std::string_view lines) {
    std::string telling;
    // Far past the limit, the lines so far are enough to have the result refused.
    if (lines.empty() || paths_.size() > 8 * kMaxColumns) return telling;
    ForEachElement(std::string(lines), [&](size_t before) {
      const size_t size = lines.find('\n') + 1;
      if (std::exchange(grown_, false)) telling += lines.substr(0, size);
      lines.remove_prefix(size);
      part_->held.bytes().resize(before);
    });
    return telling;
  }

  uint64_t rows() const { return part_->rows; }
  uint8_t holds(size_t column) const { return holds_[column]; }

  std::vector<std::string> Header() {
    if (root().by_name.contains("value")) {
      std::ranges::stable_partition(root().children, [](auto path) { return path->name == "key"; });
    }
    std::vector<std::string> header;
    holds_.clear();
    for (Path* path : root().children) NameColumns(*path, path->name, header);
    if (header.empty() && (held_ > 0 || spill_)) header.emplace_back("value");
    holds_.resize(header.size());
    return header;
  }

  size_t chunks() const { return part_->spilled.size() + 1; }

  void ForEachRow(size_t chunk, const std::function<void(std::span<const Cell>)>& visit) {
    if (chunk == part_->spilled.size()) return ReadChunk(part_->held.bytes(), visit);
    const auto [start, size] = part_->spilled[chunk];
    ReadChunk(spill_->Read(start, size), visit);
  }

 private:
  Path& root() { return paths_.front(); }

  // Flattens each line, and calls `done` with where its cells start.
  template <typename Done>
  void ForEachElement(std::string lines, Done done) {
    // The parser takes a scalar as a value only inside an array.
    for (char& byte : lines) byte = byte == '\n' ? ',' : byte;  // Vectorised, unlike std::replace.
    lines.back() = ']';
    lines.insert(0, "[");
    json::document document = parser_.iterate(simdjson::pad_with_reserve(lines));
    for (json::value element : document.get_array()) {
      const size_t before = part_->held.bytes().size();
      Flatten(element, element.is_scalar() ? Child(root(), "value") : root(), 0);
      done(before);
    }
  }

  Path& Child(Path& parent, std::string_view name) {
    if (parent.next >= parent.children.size()) parent.next = 0;
    for (size_t i = parent.next; i < std::min(parent.next + 4, parent.children.size()); ++i) {
      if (!SameText(parent.children[i]->name, name)) continue;
      parent.next = i + 1;
      return *parent.children[i];
    }
    if (const auto found = parent.by_name.find(name); found != parent.by_name.end()) {
      return *found->second;
    }
    Path& child = paths_.emplace_back(static_cast<uint32_t>(paths_.size()), std::string(name));
    grown_ = true;
    parent.children.push_back(&child);
    parent.by_name.emplace(child.name, &child);
    return child;
  }

  void Flatten(json::value value, Path& path, int depth) {
    switch (value.type()) {
      case json::json_type::object:
        return FlattenObject(value.get_object(), path, depth);
      case json::json_type::array:
        return FlattenArray(value.get_array(), path, depth);
      case json::json_type::string: {
        const std::string_view text = value.get_string(/*allow_replacement=*/true);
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

  void FlattenObject(json::object object, Path& path, int depth) {
    if (depth >= kMaxSpreadDepth) return Put(path, Cell::Kind::kText, object.raw_json(), kJson);
    path.next = 0;
    for (json::field field : object) {
      Path& child = Child(path, field.unescaped_key(/*allow_replacement=*/true));
      Flatten(field.value(), child, depth + 1);
    }
  }

  void FlattenArray(json::array array, Path& path, int depth) {
    const bool key = depth == 1 && path.name == "key";
    const bool whole = depth == 0 || (depth == 1 && path.name == "value");
    if (!key && (!whole || array.count_elements().value() > kMaxSpreadItems)) {
      return Put(depth == 0 ? Child(path, "value") : path, Cell::Kind::kText, array.raw_json(),
                 kJson);
    }
    size_t index = 0;
    for (json::value item : array) Flatten(item, Child(path, std::to_string(index++)), depth + 1);
  }

  void Put(Path& path, Cell::Kind kind, std::string_view text, uint8_t holds) {
    grown_ |= (holds & ~path.holds) != 0;
    path.holds |= holds;
    part_->held.Put(path.id);
    part_->held.Put(kind);
    part_->held.Put(text);
  }

  void Spill() {
    if (!spill_) spill_ = LocalFileSystem().CreateScratch(TemporaryFolder());
    for (auto& [number, part] : parts_) {
      std::string& bytes = part.held.bytes();
      if (bytes.empty()) continue;
      spill_->Write(spilled_, bytes);
      spilled_ += part.spilled.emplace_back(spilled_, bytes.size()).second;
      bytes.clear();
      if (parts_.size() > 1) bytes.shrink_to_fit();
    }
    held_ = 0;
  }

  // A null in the place of other rows' objects needs no column of its own.
  void NameColumns(Path& path, const std::string& name, std::vector<std::string>& header) {
    if (path.holds != 0 || path.children.empty()) {
      path.column = static_cast<uint32_t>(header.size());
      header.push_back(name);
      holds_.push_back(path.holds);
    }
    for (Path* child : path.children) NameColumns(*child, name + "." + child->name, header);
  }

  void ReadChunk(std::string_view chunk, const std::function<void(std::span<const Cell>)>& visit) {
    std::vector<Cell> cells;
    for (ByteReader reader(chunk); !reader.done();) {
      const auto id = reader.Get<uint32_t>();
      if (id == kNone) {
        visit(cells);
        cells.clear();
        continue;
      }
      const Cell cell = {paths_[id].column, reader.Get<Cell::Kind>(),
                         reader.Get<std::string_view>()};
      if (cell.column != kNone) cells.push_back(cell);
    }
  }

  json::parser parser_;
  std::deque<Path> paths_ = std::deque<Path>(1);
  std::vector<uint8_t> holds_;
  std::map<uint32_t, Part> parts_;
  Part* part_ = &parts_[0];
  bool grown_ = false;  // Whether the columns have changed, since Survey last looked.
  size_t held_ = 0;
  std::unique_ptr<ScratchFile> spill_;
  uint64_t spilled_ = 0;
};

Grid::Grid() : impl_(std::make_unique<Impl>()) {}
Grid::~Grid() = default;

void Grid::SelectPart(uint32_t part) { impl_->SelectPart(part); }
void Grid::Add(std::string lines) { impl_->Add(std::move(lines)); }
std::string Grid::Survey(std::string_view lines) { return impl_->Survey(lines); }
uint64_t Grid::rows() const { return impl_->rows(); }
std::vector<std::string> Grid::Header() { return impl_->Header(); }
uint8_t Grid::holds(size_t column) const { return impl_->holds(column); }

void Grid::ForEachRow(const std::function<void(std::span<const Cell>)>& visit) const {
  for (size_t chunk = 0; chunk < chunks(); ++chunk) ForEachRow(chunk, visit);
}

size_t Grid::chunks() const { return impl_->chunks(); }

void Grid::ForEachRow(size_t chunk, const std::function<void(std::span<const Cell>)>& visit) const {
  impl_->ForEachRow(chunk, visit);
}

}  // namespace quern
