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
  // `source` is the record's text in the chunk. Returns whether to go on.
  virtual bool Reject(std::string_view source, std::string_view reason) = 0;

  // Adds the record, or rejects it. Returns whether to go on.
  bool Offer(const Record& record);
};

class TextCutter {
 public:
  virtual ~TextCutter() = default;

  // The length of the whole records that `text` starts with. Calls follow the order of the file.
  // With `last` set, `text` is all the rest; this may then throw kBadInput if it stops too soon.
  virtual size_t Cut(std::string_view text, bool last) = 0;
};

class LineCutter final : public TextCutter {
 public:
  size_t Cut(std::string_view text, bool last) override {
    return last ? text.size() : text.rfind('\n') + 1;
  }
};

class TextFormat : public TextCutter {
 public:
  // Any thread may call it. TextReader::kPadding readable bytes follow the chunk.
  virtual void Parse(std::string_view chunk, RecordSink& sink) const = 0;
};

class TextReader {
 public:
  static constexpr size_t kPadding = 64;
  static constexpr size_t kLongestRecord = 256 << 20;

  // Gives UTF-8. A byte-order mark overrides `encoding`, an iconv name. A file whose lines
  // all end in a lone "\r" gets "\n" instead. `input` outlives this.
  TextReader(ByteStream& input, const std::optional<std::string>& encoding, size_t chunk_size);
  // For the middle of a file of UTF-8. It starts with an empty head.
  TextReader(ByteStream& input, size_t chunk_size) : input_(&input), chunk_size_(chunk_size) {}

  // The start of the text, to tell its format by. Skip drops some of it.
  std::string_view head() const { return {rest_.data(), rest_.size()}; }
  void Skip(size_t size) { rest_.erase(rest_.begin(), rest_.begin() + size); }

  // Whether the text differs from the input by more than a byte-order mark of this size.
  bool converts() const { return decoder_ || lone_returns_; }
  size_t mark_size() const { return mark_size_; }

  // The input stops in the middle of the file, so a record that is unfinished there is left out.
  void LeaveUnfinished() { reaches_end_ = false; }

  // The next chunk, which is kept in `buffer`. Empty at the end. Throws kBadInput.
  std::string_view Next(TextCutter& format, Buffer<char>& buffer);

 private:
  void Fill(Buffer<char>& buffer, size_t size);

  ByteStream* input_;
  std::unique_ptr<ByteStream> decoder_;
  const size_t chunk_size_;
  Buffer<char> rest_;
  bool ended_ = false;
  bool reaches_end_ = true;
  bool lone_returns_ = false;
  size_t mark_size_ = 0;
};

bool IsUtf8(std::string_view text);

constexpr std::string_view kNotUtf8 =
    "the text is not UTF-8. Save it as UTF-8, or name its encoding, as in --encoding windows-1252";
[[noreturn]] void ThrowNotUtf8();

size_t CountLineEnds(std::string_view text);

// Without spaces, tabs and line ends at either side.
std::string_view Trim(std::string_view text);

// The start of `text`, fit to be quoted in a message.
std::string Excerpt(std::string_view text);

}  // namespace quern
