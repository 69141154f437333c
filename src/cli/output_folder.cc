#include "cli/output_folder.h"

#include <fnmatch.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "base/error.h"
#include "base/file_system.h"
#include "formats/result_writer.h"

namespace quern {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSuccess = "_SUCCESS";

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
      target_((fs::weakly_canonical(fs::absolute(path_)) / "").parent_path()),
      existed_(fs::exists(target_)),
      partial_((existed_ ? target_ : target_.parent_path()) / fmt::format(".quern-{}", getpid())) {
  std::error_code error;
  fs::remove_all(partial_.path(), error);
  if (!fs::create_directory(partial_.path(), error)) Fail(error);
}

std::string OutputFolder::NameOf(uint32_t part) const {
  return fmt::format("part-{:05}{}", part, extension_);
}

void OutputFolder::Append(uint32_t part, std::string_view bytes) {
  ThrowIfInterrupted();
  parts_.insert(part);
  if (!AppendToFile(partial_.path() / NameOf(part), bytes)) ThrowErrno("cannot write " + path_);
}

void OutputFolder::Commit() try {
  if (!AppendToFile(partial_.path() / kSuccess, "")) ThrowErrno("cannot write " + path_);
  if (!existed_) return fs::rename(partial_.path(), target_);
  fs::remove(target_ / kSuccess);
  for (const std::string& name : LocalFileSystem().List(target_)) {
    if (IsPart(name)) fs::remove(target_ / name);
  }
  const auto publish = [&](const std::string& name) {
    fs::rename(partial_.path() / name, target_ / name);
  };
  for (const uint32_t part : parts_) publish(NameOf(part));
  publish(kSuccess);
} catch (const fs::filesystem_error& error) {
  Fail(error.code());
}

void OutputFolder::Fail(const std::error_code& error) const {
  throw Error(ErrorCode::kIo, "cannot write {}: {}", path_, error.message());
}

}  // namespace quern
