#include "formats/text_reader.h"

#include <iconv.h>
#include <simdjson.h>

#include <algorithm>
#include <cerrno>

#include "base/display.h"
#include "base/error.h"

namespace quern {
namespace {

constexpr size_t kHeadSize = 1 << 20;

class Decoder final : public ByteStream {
 public:
  // `start` comes before the rest of `input`.
  Decoder(const std::string& encoding, std::string_view start, ByteStream& input)
      : encoding_(encoding),
        input_(input),
        pending_(start),
        iconv_(iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<intptr_t>(iconv_) == -1) {
      throw Error(ErrorCode::kUsage, "'{}' is not an encoding; try one such as windows-1252",
                  encoding);
    }
  }
  Decoder(const Decoder&) = delete;
  ~Decoder() override { iconv_close(iconv_); }

  size_t Read(char* into, size_t size) override {
    while (decoded_.empty() && Decode()) continue;
    const size_t count = decoded_.copy(into, size);
    decoded_.erase(0, count);
    return count;
  }

 private:
  bool Decode() {
    const size_t kept = pending_.size();
    pending_.resize(kept + kHeadSize);
    pending_.resize(kept + input_.Read(&pending_[kept], kHeadSize));
    if (pending_.empty()) return false;
    decoded_.resize(4 * pending_.size());
    char* in = pending_.data();
    char* out = decoded_.data();
    size_t in_left = pending_.size();
    size_t out_left = decoded_.size();
    const bool failed = iconv(iconv_, &in, &in_left, &out, &out_left) == static_cast<size_t>(-1);
    // EINVAL means that the last character is unfinished.
    if (failed && (errno != EINVAL || pending_.size() == kept)) {
      throw Error(ErrorCode::kBadInput, "the text from here on is not all {}", encoding_);
    }
    pending_.erase(0, pending_.size() - in_left);
    decoded_.resize(decoded_.size() - out_left);
    return true;
  }

  const std::string encoding_;
  ByteStream& input_;
  std::string pending_;
  std::string decoded_;
  iconv_t iconv_;
};

}  // namespace

bool RecordSink::Offer(const Record& record) {
  try {
    Add(record);
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kBadInput) throw;
    return Reject(record.source, error.what());
  }
}

TextReader::TextReader(ByteStream& input, const std::optional<std::string>& encoding,
                       size_t chunk_size)
    : input_(&input), chunk_size_(chunk_size) {
  Fill(rest_, kHeadSize);
  const bool utf16 = head().starts_with("\xFF\xFE") || head().starts_with("\xFE\xFF");
  if (head().starts_with("\xEF\xBB\xBF")) {
    Skip(mark_size_ = 3);
  } else if (utf16 || encoding) {
    decoder_ = std::make_unique<Decoder>(utf16 ? "UTF-16" : *encoding, head(), input);
    input_ = decoder_.get();
    rest_.clear();
    ended_ = false;
    Fill(rest_, kHeadSize);
  }
  lone_returns_ =
      head().find('\n') == std::string_view::npos && head().find('\r') != std::string_view::npos;
  if (lone_returns_) std::ranges::replace(rest_, '\r', '\n');
}

void TextReader::Fill(Buffer<char>& buffer, size_t size) {
  size_t filled = buffer.size();
  buffer.reserve(size + kPadding);
  buffer.resize(std::max(size, filled));
  while (filled < size && !ended_) {
    const size_t count = input_->Read(&buffer[filled], size - filled);
    ended_ = count == 0;
    if (lone_returns_) std::replace(&buffer[filled], &buffer[filled] + count, '\r', '\n');
    filled += count;
  }
  buffer.resize(filled);
}

std::string_view TextReader::Next(TextCutter& format, Buffer<char>& buffer) {
  buffer.resize(rest_.size());
  std::ranges::copy(rest_, buffer.begin());
  for (size_t size = chunk_size_;; size *= 2) {
    Fill(buffer, size);
    const size_t cut = format.Cut({buffer.data(), buffer.size()}, ended_ && reaches_end_);
    if (cut > 0 || ended_) {
      rest_.assign(buffer.begin() + cut, buffer.end());
      buffer.resize(cut);
      buffer.insert(buffer.end(), kPadding, '\0');
      return {buffer.data(), cut};
    }
    if (size >= kLongestRecord) {
      throw Error(ErrorCode::kBadInput,
                  "the record is longer than {} MiB. Is a quote or a bracket left open?",
                  kLongestRecord >> 20);
    }
  }
}

bool IsUtf8(std::string_view text) { return simdjson::validate_utf8(text); }

void ThrowNotUtf8() { throw Error(ErrorCode::kBadInput, "{}", kNotUtf8); }

size_t CountLineEnds(std::string_view text) {
  size_t count = 0;
  // Counting in a byte lets the compiler compare a whole vector at once.
  for (constexpr size_t kStep = 240; !text.empty();) {
    const std::string_view part = text.substr(0, kStep);
    uint8_t found = 0;
    for (const char byte : part) found += byte == '\n' ? 1 : 0;
    count += found;
    text.remove_prefix(part.size());
  }
  return count;
}

std::string_view Trim(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string Excerpt(std::string_view text) {
  const size_t size = CharacterStart(text, 80);
  std::string shown(text.substr(0, size));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return size < text.size() ? shown + "..." : shown;
}

}  // namespace quern
