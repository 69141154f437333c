#include "store/erasure.h"

#include <atomic>
#include <deque>
#include <mutex>
#include <set>

#include "store/rewrite.h"
#include "store/string_reader.h"

namespace quern {
namespace {

// Renumbers a dictionary, keeping only the entries that some row still uses.
class Recoder {
 public:
  Recoder(BlobFiles& files, const StoredStrings& strings)
      : old_(files, strings), codes_(old_.size(), kUndefinedCode) {}

  void Recode(Cells& cells) {
    const std::scoped_lock lock(mutex_);
    for (uint32_t& code : cells.codes) {
      if (!IsEntry(code)) continue;
      uint32_t& known = codes_.at(code - kFirstEntry);
      if (known == kUndefinedCode) {
        known = kFirstEntry + entries_.size();
        entries_.Add(old_[code - kFirstEntry]);
      }
      code = known;
    }
  }
  TextList Release() { return std::move(entries_); }

 private:
  std::mutex mutex_;
  StringReader old_;
  std::vector<uint32_t> codes_;
  TextList entries_;
};

class Eraser {
 public:
  Eraser(const StoreDirectory& directory, Transaction& transaction, SegmentRewrite rewrite)
      : directory_(directory),
        transaction_(transaction),
        old_(Version::Require(directory)),
        rewrite_(std::move(rewrite)) {}

  Erased Run(std::span<const std::string> ids, const IdListener& before_erasing) && {
    TextList kept_ids = ChooseIds(ids);
    if (erased_.ids.empty()) return {};
    transaction_.StartAfresh();
    transaction_.AddEntries(Table::kEvents, kUserColumn, std::move(kept_ids), /*close=*/false);
    CopyLinks();
    rewrite_.order = transaction_.OrderUsers();
    CopyTable(Table::kEvents, erased_.events);
    CopyTable(Table::kPeople, erased_.profiles);
    before_erasing(erased_.ids);
    transaction_.Commit();
    return std::move(erased_);
  }

 private:
  static constexpr uint32_t kErased = 0xFFFF'FFFF;

  // Returns the ids that stay.
  TextList ChooseIds(std::span<const std::string> wanted) {
    IdFinder& finder = transaction_.ids();
    const auto user = [&, &identities = transaction_.identities()](uint32_t id) {
      return identities.Canonical(id, old_.manifest.merge_ids);
    };
    std::set<uint32_t> users;
    for (const std::string& text : wanted) {
      if (const uint32_t id = finder.Find(text); id != kNoId) users.insert(user(id));
    }
    TextList kept;
    new_ids_.push_back(kNoId);
    for (uint32_t id = 1; id <= old_.manifest.ids().size(); ++id) {
      if (users.contains(user(id))) {
        erased_.ids.emplace_back(finder.Text(id));
        new_ids_.push_back(kErased);
      } else {
        kept.Add(finder.Text(id));
        new_ids_.push_back(kept.size());
      }
    }
    return kept;
  }

  void CopyLinks() {
    for (const Blob& blob : old_.manifest.links) {
      for (const Link& link : old_.files->Open(blob).Array<Link>()) {
        const Link copy = {new_ids_.at(link.from), new_ids_.at(link.to), link.source};
        if (copy.from != kErased && copy.to != kErased) transaction_.AddLink(copy);
      }
    }
  }

  void CopyTable(Table table, uint64_t& erased_rows) {
    const std::vector<StoredColumn>& columns = old_.manifest.columns(table);
    std::deque<Recoder> recoders;
    for (uint32_t column = 0; column < columns.size(); ++column) {
      recoders.emplace_back(*old_.files, columns[column].dictionary);
      if (column >= kFirstProperty) transaction_.AddProperty(table, columns[column].info.name);
    }
    std::atomic<uint64_t> left_out = 0;
    rewrite_.edit = [&](Batch& batch) {
      Buffer<uint8_t> marks(batch.size());
      for (size_t row = 0; row < batch.size(); ++row) {
        batch.ids[row] = new_ids_.at(batch.ids[row]);
        marks[row] = batch.ids[row] != kErased ? 1 : 0;
      }
      const Buffer<uint32_t> kept = MarkedPositions(marks);
      left_out += batch.size() - kept.size();
      if (kept.size() < batch.size()) batch = batch.Take(kept);
      for (Cells& cells : batch.columns) recoders[cells.column].Recode(cells);
    };
    for (const auto& [key, group] : SegmentGroups(old_.manifest)) {
      if (key.first != table) continue;
      for (WrittenSegment& written : RewriteSegments(directory_, old_, group, rewrite_)) {
        transaction_.AddSegment(std::move(written));
      }
    }
    for (uint32_t column = kNameColumn; column < columns.size(); ++column) {
      transaction_.AddEntries(table, column, recoders[column].Release(), columns[column].closed);
    }
    erased_rows = left_out;
  }

  const StoreDirectory& directory_;
  Transaction& transaction_;
  const Version old_;
  SegmentRewrite rewrite_;
  std::vector<uint32_t> new_ids_;  // By old id.
  Erased erased_;
};

}  // namespace

Erased EraseUsers(const StoreDirectory& directory, std::span<const std::string> ids,
                  const Resources& resources, const std::function<void()>& poll,
                  const IdListener& before_erasing) {
  Version::Require(directory);
  const std::unique_ptr<FileLock> lock = LockCompaction(directory, /*wait=*/true);
  StoreWriter writer(directory);
  Transaction transaction(writer, Transaction::Kind::kManifest);
  const auto new_file = [&]() -> BlobWriter& { return transaction.NewSegmentFile(); };
  Erased erased =
      Eraser(directory, transaction, {resources, {}, new_file, poll}).Run(ids, before_erasing);
  directory.RemoveEarlierStores(transaction.manifest());
  return erased;
}

}  // namespace quern
