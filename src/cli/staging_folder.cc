#include "cli/staging_folder.h"

#include "base/error.h"
#include "base/random_name.h"
#include "cloud/any_file_system.h"
#include "cloud/object_store.h"

namespace quern {

StagingFolder::StagingFolder(const std::string& parent)
    : path_(fmt::format("{}/.quern-{}", parent, RandomName())) {
  AnyFileSystem().MakeDirectory(path_);
  if (!IsS3(path_)) local_.emplace(path_);
}

StagingFolder::~StagingFolder() {
  if (local_) return;
  try {
    for (const std::string& name : AnyFileSystem().List(path_)) {
      AnyFileSystem().Remove(path_ + '/' + name);
    }
  } catch (const Error&) {
    return;  // The job has failed for the same reason, or its result is in place.
  }
}

}  // namespace quern
