#include "query/block_folder.h"

#include <unistd.h>

#include <filesystem>
#include <set>

#include "base/process.h"
#include "base/random_name.h"

namespace quern {

BlockFolder::BlockFolder() : path_(TemporaryFolder() + "/quern-" + RandomName()) {}

BlockFolder::~BlockFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void BlockFolder::Remove(std::span<const Block> blocks, std::span<const Block> kept) const {
  std::set<std::string_view> seen;
  for (const Block& block : kept) seen.insert(block.file);
  for (const Block& block : blocks) {
    if (block.file.starts_with(path_) && seen.insert(block.file).second) unlink(block.file.c_str());
  }
}

}  // namespace quern
