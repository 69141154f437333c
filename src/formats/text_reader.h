// Cuts a file of text into chunks of whole records, which threads then parse side by side.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "base/file_system.h"
#include "formats/record.h"

namespace quern {

class RecordSink {
 public:
  virtual ~RecordSink() = default;
  // A kBadInput error from it rejects the record.
  virtual void Add(const Record& record) = 0;
  // `where` points into the chunk. Returns whether to go on.
  virtual bool Reject(const char* where, std::string_view reason) = 0;
};

class TextFormat {
 public:
  virtual ~TextFormat() = default;

  // The length of the whole records that `text` starts with. Calls follow the order of the file.
  // With `last` set, `text` is all the rest; this may then throw kBadInput if it stops too soon.
  virtual size_t Cut(std::string_view text, bool last) = 0;

  // Any thread may call it. TextReader::kPadding readable bytes follow the chunk.
  virtual void Parse(std::string_view chunk, RecordSink& sink) const = 0;
};

class TextReader {
 public:
  static constexpr size_t kPadding = 64;
  static constexpr size_t kLongestRecord = 256 << 20;

  // Gives UTF-8. A byte-order mark overrides `encoding`, an iconv name. `input` outlives this.
  TextReader(ByteStream& input, const std::optional<std::string>& encoding, size_t chunk_size);

  // The start of the text, to tell its format by. Skip drops some of it.
  std::string_view head() const { return {rest_.data(), rest_.size()}; }
  void Skip(size_t size) { rest_.erase(rest_.begin(), rest_.begin() + size); }

  // The next chunk, which is kept in `buffer`. Empty at the end. Throws kBadInput.
  std::string_view Next(TextFormat& format, Buffer<char>& buffer);

 private:
  void Fill(Buffer<char>& buffer, size_t size);

  ByteStream* input_;
  std::unique_ptr<ByteStream> decoder_;
  const size_t chunk_size_;
  Buffer<char> rest_;
  bool ended_ = false;
};

[[noreturn]] void ThrowNotUtf8();

size_t CountLineEnds(std::string_view text);

// Without spaces, tabs and line ends at either side.
std::string_view Trim(std::string_view text);

// The start of `text`, fit to be quoted in a message.
std::string Excerpt(std::string_view text);

}  // namespace quern
