#include "cli/output_folder.h"

#include <fnmatch.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "base/error.h"
#include "base/parallel.h"
#include "base/process.h"
#include "cloud/any_file_system.h"
#include "cloud/object_store.h"
#include "formats/result_writer.h"

namespace quern {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSuccess = "_SUCCESS";
constexpr unsigned kCopiesAtOnce = 8;

// Whether an earlier run could have written it.
bool IsPart(const fs::path& name) {
  return fnmatch("part-[0-9][0-9][0-9][0-9][0-9]", name.stem().c_str(), 0) == 0 &&
         (!name.has_extension() || FormatOfExtension(name.extension()));
}

// Returns false, with errno set, if it cannot.
bool AppendToFile(const fs::path& path, std::string_view bytes) {
  std::FILE* const file = std::fopen(path.c_str(), "ae");
  if (file == nullptr) return false;
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  return std::fclose(file) == 0 && written;
}

}  // namespace

OutputFolder::OutputFolder(std::string path, std::string extension)
    : path_(std::move(path)),
      extension_(std::move(extension)),
      target_(((IsS3(path_) ? fs::path(path_) : fs::weakly_canonical(fs::absolute(path_))) / "")
                  .parent_path()),
      existed_(AnyFileSystem().Status(target_) || IsS3(path_)),
      partial_(fs::path(IsS3(path_) ? TemporaryFolder() : home()) /
               fmt::format(".quern-{}", getpid())) {
  std::error_code error;
  fs::remove_all(partial_.path(), error);
  if (!fs::create_directory(partial_.path(), error)) Fail(error);
}

std::string OutputFolder::NameOf(uint32_t part) const {
  return fmt::format("part-{:05}{}", part, extension_);
}

void OutputFolder::Append(uint32_t part, std::string_view bytes) {
  ThrowIfInterrupted();
  const std::string& file = parts_[part] = partial_.path() / NameOf(part);
  if (!AppendToFile(file, bytes)) ThrowErrno("cannot write " + path_);
}

void OutputFolder::Adopt(std::span<const std::string> files) {
  for (uint32_t part = 0; part < files.size(); ++part) {
    parts_[part] = IsS3(path_) ? files[part] : (partial_.path() / NameOf(part)).native();
    if (!IsS3(path_)) LocalFileSystem().Rename(files[part], parts_[part]);
  }
}

void OutputFolder::Commit() try {
  if (!AppendToFile(partial_.path() / kSuccess, "")) ThrowErrno("cannot write " + path_);
  if (!existed_) return fs::rename(partial_.path(), target_);
  FileSystem& files = AnyFileSystem();
  files.Remove(target_ / kSuccess);
  for (const std::string& name : files.List(target_)) {
    if (IsPart(name)) files.Remove(target_ / name);
  }
  const std::vector<std::pair<uint32_t, std::string>> parts(parts_.begin(), parts_.end());
  ParallelFor(parts.size(), IsS3(path_) ? kCopiesAtOnce : 1,
              [&](size_t i) { files.Rename(parts[i].second, target_ / NameOf(parts[i].first)); });
  files.Rename(partial_.path() / kSuccess, target_ / kSuccess);
} catch (const fs::filesystem_error& error) {
  Fail(error.code());
}

void OutputFolder::Fail(const std::error_code& error) const {
  throw Error(ErrorCode::kIo, "cannot write {}: {}", path_, error.message());
}

}  // namespace quern
