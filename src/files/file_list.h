#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "exec/environment.h"

namespace quern {

struct InputFile {
  std::string name;  // As the pattern spelled it, for messages and records.
  std::string path;  // Absolute, with links resolved, or an s3:// URL.
  uint64_t size = 0;
  int64_t modified = 0;

  auto Fields() { return std::tie(name, path, size, modified); }
};

// The file that the pattern "-" names is in this variable. Without it, that pattern fails with the
// message below, on which `quern run` saves its standard input and starts again.
constexpr const char* kStandardInputVariable = "QUERN_SAVED_INPUT";
constexpr std::string_view kNoStandardInput = "there is no standard input to read here";

// The regular files that the patterns name, each once: in the order of the patterns, then by name.
// A pattern is a path or a glob (*, ?, [a-z], {a,b}, and ** for any depth). A folder stands for all
// the files below it, but for names that start with "." or "_". Throws kBadInput if a pattern
// matches nothing. What lies outside the allowed folders looks exactly as if it did not exist.
std::vector<InputFile> FindFiles(std::span<const std::string> patterns,
                                 const TaskEnvironment& environment);

// The same, for a path that must name just one file.
InputFile FindFile(const std::string& path, const TaskEnvironment& environment);

// Calls `visit` with each index. For objects on S3, where the time goes in waiting, it does so on
// many threads.
void VisitFiles(std::span<const InputFile> files, const std::function<void(size_t)>& visit);

// Changes when the list does, or a file's size or time.
std::string FingerprintOf(std::span<const InputFile> files);

// Such as "a.csv (3 MiB)" or "12 files (1.5 GiB)".
std::string DescribeFiles(std::span<const InputFile> files);

}  // namespace quern
