#include "files/open_files.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "files/file_range.h"
#include "files/text_files.h"
#include "plan/plan_reader.h"

namespace quern {
namespace {

constexpr size_t kChunkBytes = 256 << 10;
// A script that drops a generator halfway never says so, so the least recent are closed.
constexpr size_t kMostOpen = 128;

// The lines of one file, a chunk at a time.
class LineStream {
 public:
  LineStream(const InputFile& file, std::optional<std::string> encoding)
      : name_(file.name), encoding_(std::move(encoding)), content_(OpenSingleContent(file)) {}

  // Empty at the end.
  std::string_view Next() try {
    if (!reader_) reader_.emplace(*content_, encoding_, kChunkBytes);
    const std::string_view text = reader_->Next(cutter_, buffer_);
    if (!IsUtf8(text)) {
      ForEachLine(text, [this](std::string_view line) {
        if (!IsUtf8(line)) ThrowNotUtf8();
        ++line_;
      });
    }
    line_ += CountLineEnds(text);
    return text;
  } catch (const Error& error) {
    throw Error(error.code(), "{}, line {}: {}", name_, line_, error.what());
  }

  uint64_t last_used = 0;

 private:
  const std::string name_;
  const std::optional<std::string> encoding_;
  const std::unique_ptr<ByteStream> content_;
  std::optional<TextReader> reader_;
  LineCutter cutter_;
  Buffer<char> buffer_;
  uint64_t line_ = 1;
};

class LineStreams {
 public:
  double Open(const InputFile& file, const Value& encoding) {
    if (streams_.size() >= kMostOpen) {
      streams_.erase(std::ranges::min_element(
          streams_, {}, [](const auto& entry) { return entry.second.last_used; }));
    }
    const auto handle = static_cast<double>(++clock_);
    streams_
        .try_emplace(handle, file,
                     encoding.nullish() ? std::nullopt : std::optional(encoding.text()))
        .first->second.last_used = clock_;
    return handle;
  }

  std::string_view Next(double handle) {
    const auto found = streams_.find(handle);
    if (found == streams_.end()) {
      throw Error(ErrorCode::kScript, "at most {} files can be read by line at once", kMostOpen);
    }
    found->second.last_used = ++clock_;
    return found->second.Next();
  }

  void Close(double handle) { streams_.erase(handle); }

 private:
  std::map<double, LineStream> streams_;
  uint64_t clock_ = 0;
};

// A character for each byte.
std::string AsCharacters(std::string_view bytes) {
  std::string text;
  text.reserve(2 * bytes.size());
  for (const uint8_t byte : bytes) {
    if (byte >= 0x80) text += static_cast<char>(0xC0 | byte >> 6);
    text += static_cast<char>(byte >= 0x80 ? byte & 0xBF : byte);
  }
  return text;
}

}  // namespace

void AddFileFunctions(Extensions& extensions) {
  using Environment = const TaskEnvironment&;
  auto& functions = extensions.functions;
  const auto streams = std::make_shared<LineStreams>();
  functions["glob"] = [](Environment environment, const Value& patterns) {
    Value::Array names;
    for (const InputFile& file : FindFiles(ReadStrings(patterns), environment)) {
      names.push_back(Value::String(file.name));
    }
    return Value::MakeArray(std::move(names));
  };
  // Gives the size.
  functions["openFile"] = [](Environment environment, const Value& path) {
    const InputFile file = FindFile(path.text(), environment);
    environment.opened_files.insert(file.path);
    return Value::Number(static_cast<double>(file.size));
  };
  functions["readBytes"] = [](Environment environment, const Value& range) {
    return Value::String(
        AsCharacters(ReadRange(FindFile(range.Member("path").text(), environment),
                               static_cast<uint64_t>(range.Member("start").number()),
                               static_cast<size_t>(range.Member("length").number()))));
  };
  functions["openLines"] = [streams](Environment environment, const Value& file) {
    return Value::Number(
        streams->Open(FindFile(file.Member("path").text(), environment), file.Member("encoding")));
  };
  functions["readLines"] = [streams](Environment, const Value& handle) {
    return Value::String(streams->Next(handle.number()));
  };
  functions["closeLines"] = [streams](Environment, const Value& handle) {
    streams->Close(handle.number());
    return Value();
  };
}

}  // namespace quern
