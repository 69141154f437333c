// Ways to fill a store on a fake disk, and to see what it holds.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/error.h"
#include "ingest/import.h"
#include "store/snapshot.h"
#include "unit/store/fake_disk.h"

namespace quern {

using Lines = std::vector<std::string>;

inline const std::string kStore = "store";

// A file in tests/samples.
std::string Sample(const std::string& name);

// The start of each line: as many words as `words`.
Lines Heads(Lines lines, int words);

// One line of a raw export. `more` is further properties, such as "a":1.
std::string RawEvent(std::string_view name, std::string_view id, int64_t time,
                     std::string_view more = "");

// Imports files with these contents, named file1, file2 and so on.
ImportSummary ImportTexts(FakeDisk& disk, const Lines& texts, ImportOptions options = {});

// Each row as queries see it: `id name time property=JSON ...`, with properties in order of name.
// An id or a name that a row does not have is "-", and a date is marked "@".
Lines Describe(const Snapshot& snapshot, Table table, const Rows& rows);
Lines ScanAll(const Snapshot& snapshot, const Scan& scan);
Lines Events(FileSystem& fs, const std::string& directory = kStore);
Lines People(FileSystem& fs, const std::string& directory = kStore);

// Events and profiles as they are exported. Empty if there is no store.
Lines Exported(FileSystem& fs, const std::string& directory = kStore);

// The message of the error that `work` throws, which must have `code`.
std::string ErrorOf(ErrorCode code, const std::function<void()>& work);

}  // namespace quern
