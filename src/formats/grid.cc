#include "formats/grid.h"

#include <simdjson.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <map>

#include "base/bytes.h"
#include "base/file_system.h"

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
  bool has_values = false;  // Other than null.
  uint32_t column = kNone;
};

}  // namespace

class Grid::Impl {
 public:
  void Add(std::string lines) {
    // The parser takes a scalar as a value only inside an array.
    std::ranges::replace(lines, '\n', ',');
    lines.back() = ']';
    lines.insert(0, "[");
    json::document document = parser_.iterate(simdjson::pad_with_reserve(lines));
    for (json::value element : document.get_array()) {
      Flatten(element, element.is_scalar() ? Child(root(), "value") : root(), 0);
      chunk_.Put(kNone);
      ++rows_;
      if (chunk_.bytes().size() >= kChunkBytes) Spill();
    }
  }

  uint64_t rows() const { return rows_; }

  std::vector<std::string> Header() {
    if (root().by_name.contains("value")) {
      std::ranges::stable_partition(root().children, [](auto path) { return path->name == "key"; });
    }
    std::vector<std::string> header;
    for (Path* path : root().children) NameColumns(*path, path->name, header);
    if (header.empty() && rows_ > 0) header.emplace_back("value");
    return header;
  }

  void ForEachRow(const std::function<void(std::span<const Cell>)>& visit) {
    for (size_t i = 1; i < spill_ends_.size(); ++i) {
      ReadChunk(spill_->Read(spill_ends_[i - 1], spill_ends_[i] - spill_ends_[i - 1]), visit);
    }
    ReadChunk(chunk_.bytes(), visit);
  }

 private:
  Path& root() { return paths_.front(); }

  Path& Child(Path& parent, std::string_view name) {
    if (const auto found = parent.by_name.find(name); found != parent.by_name.end()) {
      return *found->second;
    }
    Path& child = paths_.emplace_back(static_cast<uint32_t>(paths_.size()), std::string(name));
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
      case json::json_type::string:
        return Put(path, Cell::Kind::kText, value.get_string(/*allow_replacement=*/true));
      case json::json_type::null:
        return Put(path, Cell::Kind::kNull, "");
      default:
        return Put(path, Cell::Kind::kLiteral, value.raw_json_token());
    }
  }

  void FlattenObject(json::object object, Path& path, int depth) {
    if (depth >= kMaxSpreadDepth) return Put(path, Cell::Kind::kText, object.raw_json());
    for (json::field field : object) {
      Path& child = Child(path, field.unescaped_key(/*allow_replacement=*/true));
      Flatten(field.value(), child, depth + 1);
    }
  }

  void FlattenArray(json::array array, Path& path, int depth) {
    const bool key = depth == 1 && path.name == "key";
    const bool whole = depth == 0 || (depth == 1 && path.name == "value");
    if (!key && (!whole || array.count_elements().value() > kMaxSpreadItems)) {
      return Put(depth == 0 ? Child(path, "value") : path, Cell::Kind::kText, array.raw_json());
    }
    size_t index = 0;
    for (json::value item : array) Flatten(item, Child(path, std::to_string(index++)), depth + 1);
  }

  void Put(Path& path, Cell::Kind kind, std::string_view text) {
    path.has_values |= kind != Cell::Kind::kNull;
    chunk_.Put(path.id);
    chunk_.Put(kind);
    chunk_.Put(text);
  }

  void Spill() {
    if (!spill_) spill_ = LocalFileSystem().CreateScratch(std::filesystem::temp_directory_path());
    spill_->Write(spill_ends_.back(), chunk_.bytes());
    spill_ends_.push_back(spill_ends_.back() + chunk_.bytes().size());
    chunk_.bytes().clear();
  }

  // A null in the place of other rows' objects needs no column of its own.
  static void NameColumns(Path& path, const std::string& name, std::vector<std::string>& header) {
    if (path.has_values || path.children.empty()) {
      path.column = static_cast<uint32_t>(header.size());
      header.push_back(name);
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
  uint64_t rows_ = 0;
  ByteWriter chunk_;  // Rows of (path, kind, text), each ended by kNone.
  std::unique_ptr<ScratchFile> spill_;
  std::vector<uint64_t> spill_ends_ = {0};
};

Grid::Grid() : impl_(std::make_unique<Impl>()) {}
Grid::~Grid() = default;

void Grid::Add(std::string lines) { impl_->Add(std::move(lines)); }
uint64_t Grid::rows() const { return impl_->rows(); }
std::vector<std::string> Grid::Header() { return impl_->Header(); }

void Grid::ForEachRow(const std::function<void(std::span<const Cell>)>& visit) const {
  impl_->ForEachRow(visit);
}

}  // namespace quern
