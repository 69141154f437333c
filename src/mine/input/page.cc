#include "mine/input/page.h"

namespace quern::mining {
namespace {

// Grouping by an id costs a slot in a hash table as well.
uint64_t Words(const PageContents& contents) {
  return contents.entries.size() + 2 * contents.sizes.size() + 8 * contents.ids.size() +
         contents.ids.bytes.size() / 4;
}

}  // namespace

PageContents PageContents::Read(const Block& block) {
  std::string buffer;
  ByteReader reader(ReadBlock(block, buffer));
  return {GetPacked(reader), GetPacked(reader), reader.Get<TextList>(),
          reader.Get<std::vector<Moment>>()};
}

void Page::Put(BlockSink& out, std::optional<uint32_t> partition) const {
  PutBlock(out, Tag::kVocabulary, partition, 0, Encode(vocabulary));
  ByteWriter writer;
  PutPacked(writer, contents.sizes);
  PutPacked(writer, contents.entries);
  writer.Put(contents.ids);
  writer.Put(contents.moments);
  PutBlock(out, Tag::kContents, partition, Words(contents), std::move(writer.bytes()));
}

void Page::ForEach(const TaskInput& task, const std::function<void(const Page&)>& use) {
  const auto vocabularies = BlocksOf(task, Tag::kVocabulary);
  const auto contents = BlocksOf(task, Tag::kContents);
  for (size_t i = 0; i < contents.size(); ++i) {
    use({DecodeBlock<Vocabulary>(*vocabularies[i]), PageContents::Read(*contents[i])});
  }
}

uint32_t PageBuilder::Number(std::string_view item, std::string_view name) {
  if (item.size() > Interner::kLongestText) {
    throw Error(ErrorCode::kSizeLimit, "an item is longer than 16 MiB");
  }
  const uint32_t number = items_.Add(item);
  if (number == states_.size()) {
    states_.emplace_back();
    if (options_.named) names_.emplace_back();
  }
  if (lacks_name(number)) names_[number] = name;
  return number;
}

Buffer<uint32_t> PageBuilder::Numbers(const Vocabulary& vocabulary) {
  Buffer<uint32_t> numbers(vocabulary.items.size());
  for (size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = Number(vocabulary.items[i], options_.named ? vocabulary.names[i] : "");
  }
  return numbers;
}

void PageBuilder::EndBasket(std::string_view id, Moment moment) {
  PageContents& contents = page_.contents;
  const uint64_t size = contents.entries.size() - basket_start_;
  if (size == 0) return;
  ++basket_;
  basket_start_ = contents.entries.size();
  contents.sizes.push_back(size);
  page_.vocabulary.squares += size * size;
  if (!id.empty()) contents.ids.Add(id);
  if (options_.product == Product::kEvaluation) contents.moments.push_back(moment);
  if (Words(contents) >= words_) Flush();
}

void PageBuilder::Flush() {
  if (used_.empty()) return;
  Vocabulary& vocabulary = page_.vocabulary;
  vocabulary.baskets = page_.contents.sizes.size();
  for (const uint32_t number : used_) {
    vocabulary.items.Add(items_.texts()[number]);
    if (options_.named) vocabulary.names.Add(names_[number]);
    vocabulary.counts.push_back(std::exchange(states_[number].count, 0));
  }
  used_.clear();
  basket_start_ = 0;
  take_(std::exchange(page_, {}));
}

}  // namespace quern::mining
