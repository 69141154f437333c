// The files in a store's folder that keep the rows which imports left out.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "ingest/file_stage.h"
#include "store/version.h"

namespace quern {

// "FILE, line N: REASON" for the first few.
std::vector<std::string> FirstRejections(std::span<const StagedFile> files, size_t count);

// Writes {"file", "line", "reason", "row"} for each to a new file, durably. The last two are only
// there `with_content`.
std::string NewRejectedRowsPath(const StoreDirectory& directory);
void WriteRejectedRows(FileSystem& fs, const std::string& path, std::span<const StagedFile> files,
                       bool with_content);

// Takes the rows in which any of `ids` stands as a word out of all such files.
void EraseRejectedRows(const StoreDirectory& directory, std::span<const std::string> ids);

}  // namespace quern
