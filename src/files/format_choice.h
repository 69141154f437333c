#pragma once

#include <string>

#include "files/text_files.h"

namespace quern {

// One of "lines", "csv", "json", "jsonl" and "parquet", by the content of the first file that has
// any, and by its extension where that leaves doubt. Throws kBadInput if the extensions disagree.
std::string ChooseFormat(const std::vector<InputFile>& files,
                         const std::optional<std::string>& encoding);

}  // namespace quern
