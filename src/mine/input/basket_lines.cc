#include "mine/input/basket_lines.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "base/error.h"

namespace quern::mining {
namespace {

constexpr size_t kSampleBytes = 256 << 10;

// A comma is often part of a name, so the other separators count double.
char DetectSeparator(std::string_view head, std::string& doubt) {
  constexpr std::string_view kSeparators = "\t;|,";
  head = head.substr(0, kSampleBytes);
  if (std::ranges::none_of(kSeparators, [&](char mark) { return absl::StrContains(head, mark); })) {
    return ' ';
  }
  std::array<size_t, kSeparators.size()> lines = {};
  size_t spaced = 0;
  ForEachLine(head, [&](std::string_view line) {
    std::array<bool, kSeparators.size()> seen = {};
    bool quoted = false;
    line = Trim(line);
    for (const char byte : line) {
      quoted ^= byte == '"';
      for (size_t i = 0; i < seen.size(); ++i) seen[i] |= byte == kSeparators[i] && !quoted;
    }
    for (size_t i = 0; i < seen.size(); ++i)
      lines[i] += seen[i] ? (kSeparators[i] == ',' ? 1 : 2) : 0;
    spaced += absl::StrContains(line, ' ');
  });
  const auto* const best = std::ranges::max_element(lines);
  if (*best == 0) return ' ';
  const char separator = kSeparators[best - lines.begin()];
  if (*best * 10 < spaced) {
    doubt = fmt::format(
        "items are split at {:?}, which few lines have. For spaces, give --separator space",
        separator);
  }
  return separator;
}

char SeparatorOfLargest(const TextFiles& files) {
  const std::vector<InputFile>& all = files.files();
  if (all.size() == 1) return ' ';
  std::string ignored;
  const auto largest = std::ranges::max_element(all, {}, &InputFile::size);
  return DetectSeparator(files.Head(largest - all.begin()), ignored);
}

// Words of a header, which no later line has, suggest that the file is not what it is read as.
void DoubtFirstLine(std::string_view head, std::string& doubt) {
  const std::string text = absl::AsciiStrToLower(head.substr(0, 4096));
  const size_t end = text.find('\n');
  const auto heads = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](auto word) { return text.rfind(word) < end; });
  };
  if (end == std::string::npos || end + 1 == text.size()) return;
  if (heads({"order", "invoice", "transaction", "basket", "receipt", "lineitem"})) {
    doubt = "each line is read as a basket. For order lines, give --basket and --item";
  } else if (heads({"item", "product", "sku"})) {
    doubt = "the first line is read as a basket, like the rest. If it is a header, remove it";
  }
}

class LineSplitter {
 public:
  explicit LineSplitter(BasketLines& out) : out_(out) {}

  void set_separator(char separator) {
    separator_ = separator;
    stops_ = {};
    stops_['\n'] = stops_[static_cast<uint8_t>(separator)] = true;
    stops_['\t'] = stops_['\r'] = separator == ' ';
    stops_['\t'] |= separator == '\t';
  }

  void Split(const TextChunk& chunk) {
    const char* at = chunk.text.data();
    const char* const end = at + chunk.text.size();
    out_.items.resize(chunk.text.size() / 2 + 1);
    out_.ends.resize(out_.items.size() + 1);
    uint32_t* const items = out_.items.data();
    uint32_t* const ends = out_.ends.data();
    size_t size = 0;
    size_t lines = 0;
    size_t line_start = 0;
    for (; at < end; ++at) {
      const char* const start = at;
      const uint64_t word = end - at >= 8 ? ShortItem(at) : 0;
      Recent& recent = recent_[word * 0x9E37'79B9'7F4A'7C15 >> (64 - kRecentBits)];
      if (word != 0 && recent.word == word) {
        items[size++] = recent.number;
      } else {
        while (at < end && !stops_[static_cast<uint8_t>(*at)]) ++at;
        std::string_view text(start, at);
        if (separator_ != ' ') text = Trim(text);
        const bool quoted = text.starts_with('"');
        if (quoted) text = Unquote(chunk, text.data(), at);
        if (!text.empty()) items[size++] = Number(chunk, start, text);
        if (!text.empty() && !quoted) recent = {word, items[size - 1]};
      }
      const bool ended = (at + 1 >= end || *at == '\n') & (size > line_start);
      ends[lines] = size;
      lines += ended;
      line_start = ended ? size : line_start;
    }
    out_.ends.resize(lines);
    out_.items.resize(size);
  }

 private:
  static constexpr int kRecentBits = 14;

  struct Recent {
    uint64_t word = 0;
    uint32_t number = 0;
  };

  // If the item at `at` is under 8 bytes long, moves past it and returns its bytes. Otherwise 0.
  // Lengths vary at random, so this takes no branch on the length.
  uint64_t ShortItem(const char*& at) const {
    constexpr uint64_t kOnes = 0x0101'0101'0101'0101;
    uint64_t word = 0;
    std::memcpy(&word, at, sizeof word);
    const uint64_t others = word ^ kOnes * static_cast<uint8_t>(separator_);
    // The lowest byte that is the separator or a control character has its top bit set here.
    const uint64_t marks =
        (((others - kOnes) & ~others) | ((word - kOnes * ' ') & ~word)) & kOnes << 7;
    if (marks == 0) return 0;
    const int size = std::countr_zero(marks) / 8;
    if (!stops_[static_cast<uint8_t>(at[size])]) return 0;
    at += size;
    return word & ((uint64_t{1} << 8 * size) - 1);
  }

  uint32_t Number(const TextChunk& chunk, const char* where, std::string_view text) {
    if (text.size() > Interner::kLongestText) chunk.Fail(where, "an item is longer than 16 MiB");
    const size_t known = out_.texts.size();
    const uint32_t number = out_.texts.Add(text);
    if (number == known) {
      if (absl::StrContains(text, '\0')) chunk.Fail(where, "this is not a file of text");
      if (!IsUtf8(text)) chunk.Fail(where, kNotUtf8);
    }
    return number;
  }

  // Leaves `at` on what ends the item. As in a spreadsheet, text after the last quote is kept.
  std::string_view Unquote(const TextChunk& chunk, const char* quote, const char*& at) {
    const char* const end = chunk.text.data() + chunk.text.size();
    unquoted_.clear();
    for (at = quote + 1;; ++at) {
      if (at == end || *at == '\n') chunk.Fail(quote, "a quote is not closed on its line");
      if (*at == '"' && (++at == end || *at != '"')) break;
      unquoted_ += *at;
    }
    for (; at < end && !stops_[static_cast<uint8_t>(*at)]; ++at) unquoted_ += *at;
    return Trim(unquoted_);
  }

  BasketLines& out_;
  char separator_ = ' ';
  std::array<bool, 256> stops_ = {};
  std::string unquoted_;
  std::vector<Recent> recent_ = std::vector<Recent>(1 << kRecentBits);
};

class BasketLineSource final : public SourceInput {
 public:
  BasketLineSource(Context& context, TextFiles files, std::optional<char> separator, bool by_item)
      : environment_(context.environment()),
        files_(std::move(files)),
        separator_(separator),
        by_item_(by_item),
        value_(context.NewColumn(by_item ? kStrings | kLooseStrings : kObjects)),
        first_(context.NewColumn(kBooleans)) {}

  Shape shape() const override {
    return by_item_ ? Shape::Object({{"item", value_}, {"first", first_}}) : value_;
  }
  std::vector<uint64_t> SplitRows() const override { return files_.SplitBytes(); }
  std::string Fingerprint() const override { return FingerprintOf(files_.files()); }
  std::string Describe() const override { return "baskets in " + DescribeFiles(files_.files()); }

  uint64_t Read(const TaskInput& task, const TakeBatch& take) override {
    const auto texts = std::make_shared<Extras>();
    uint64_t baskets = 0;
    const auto pass = [&](const BasketLines& lines) {
      while (texts->values.size() < lines.texts.size()) {
        texts->values.push_back(Value::String(lines.texts.texts()[texts->values.size()]));
      }
      baskets += lines.ends.size();
      return take(by_item_ ? Items(lines, texts) : Arrays(lines, *texts));
    };
    ReadBasketLines(files_, task.index, separator_, pass,
                    [&](std::string note) { environment_.notes.push_back(std::move(note)); });
    return baskets;
  }

 private:
  ColumnBatch Items(const BasketLines& lines, std::shared_ptr<Extras> texts) const {
    Vector items = {.codes = lines.items, .extras = std::move(texts)};
    for (uint32_t& code : items.codes) code += kFirstEntry;
    Vector firsts = {.codes = Buffer<uint32_t>(lines.items.size() + 1, uint32_t{kFalseCode})};
    firsts.codes[0] = kTrueCode;
    for (const uint32_t end : lines.ends) firsts.codes[end] = kTrueCode;
    firsts.codes.pop_back();
    ColumnBatch batch(lines.items.size());
    batch.Set(value_.column, std::move(items));
    batch.Set(first_.column, std::move(firsts));
    return batch;
  }

  ColumnBatch Arrays(const BasketLines& lines, const Extras& texts) const {
    Value::Array baskets;
    uint32_t at = 0;
    for (const uint32_t end : lines.ends) {
      Value::Array items;
      for (; at < end; ++at) items.push_back(texts.values[lines.items[at]]);
      baskets.push_back(Value::MakeArray(std::move(items)));
    }
    ColumnBatch batch(baskets.size());
    batch.Set(value_.column, Vector::Of(std::move(baskets)));
    return batch;
  }

  const TaskEnvironment& environment_;
  const TextFiles files_;
  const std::optional<char> separator_;
  const bool by_item_;
  const Shape value_;
  const Shape first_;
};

}  // namespace

void ReadBasketLines(const TextFiles& files, size_t split, std::optional<char> separator,
                     const std::function<bool(const BasketLines&)>& take,
                     const std::function<void(std::string)>& note) {
  BasketLines lines;
  LineSplitter splitter(lines);
  std::string doubt;
  std::optional<char> usual;
  // A small file of a set may have only baskets of one item, whose names must stay whole.
  const auto detect = [&](std::string_view head) {
    if (const char own = DetectSeparator(head, doubt); own != ' ') return own;
    if (!usual) usual = SeparatorOfLargest(files);
    if (usual != ' ' && absl::StrContains(head, ' ')) {
      doubt =
          fmt::format("items are split at {:?}, as in the largest file, and not at spaces", *usual);
    }
    return *usual;
  };
  const auto recognise = [&](std::string_view head) {
    TextLayout layout = {std::make_shared<LineCutter>()};
    const std::string_view first = Trim(head.substr(0, head.find('\n')));
    if (first.size() == 5 && first.starts_with("sep=")) {  // As Excel reads it.
      layout.header_end = std::min(head.find('\n'), head.size() - 1) + 1;
      splitter.set_separator(separator.value_or(first.back()));
    } else {
      splitter.set_separator(separator ? *separator : detect(head));
    }
    DoubtFirstLine(head, doubt);
    return layout;
  };
  files.Read(split, recognise, [&](const TextChunk& chunk) {
    if (!doubt.empty()) note(fmt::format("{}: {}.", chunk.file, std::exchange(doubt, {})));
    splitter.Split(chunk);
    return take(lines);
  });
}

std::shared_ptr<SourceInput> MakeBasketLineSource(Context& context, const Value& options) {
  std::vector<std::string> patterns;
  const Value paths = options.Member("paths");
  for (const Value& path : paths.items()) patterns.push_back(path.text());
  const Value encoding = options.Member("encoding");
  const Value separator = options.Member("separator");
  TextFileOptions reading = {.split_bytes = context.environment().split_rows * 8};
  if (!encoding.nullish()) reading.encoding = encoding.text();
  return std::make_shared<BasketLineSource>(
      context, TextFiles(FindFiles(patterns, context.environment()), std::move(reading)),
      separator.nullish() ? std::nullopt : std::optional(separator.text()[0]),
      !options.Member("byItem").nullish());
}

}  // namespace quern::mining
