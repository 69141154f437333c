#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "store/interner.h"
#include "store/manifest.h"

namespace quern {

// Reads the entries of a dictionary.
class StringReader {
 public:
  StringReader(BlobFiles& files, const StoredStrings& strings)
      : ends_(files, strings.ends), bytes_(files, strings.bytes), size_(strings.size()) {}

  uint32_t size() const { return size_; }

  // The text lives as long as the files.
  std::string_view operator[](uint32_t entry) const;

  // Adds the entries beyond those that `index` has.
  void Extend(Interner& index) const;

 private:
  class ListReader {
   public:
    ListReader(BlobFiles& files, const BlobList& list);
    std::string_view Read(uint64_t offset, uint64_t size) const;

   private:
    struct Part {
      uint64_t start;
      Blob blob;
      mutable const BlobReader* reader = nullptr;
    };

    BlobFiles* files_;
    std::vector<Part> parts_;
  };

  uint64_t End(uint32_t entry) const;

  ListReader ends_;
  ListReader bytes_;
  uint32_t size_;
};

}  // namespace quern
