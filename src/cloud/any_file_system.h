#pragma once

#include "base/file_system.h"

namespace quern {

// The machine's own files, and objects for paths that start with s3://. Those differ in that
//  - a new file is on the local disk, for this process alone, until it is synced or renamed;
//  - a local file can be renamed to one;
//  - a file cannot be appended to once it is closed;
//  - a folder exists only while something is in it;
//  - exclusive locks are leases, and shared ones are not recorded. See lease.h.
FileSystem& AnyFileSystem();

// The same, for reading one folder whose files never change, as a store's do not. What it maps of
// S3 is fetched once, into `folder`, for all processes that name that. The caller removes it.
std::unique_ptr<FileSystem> SharingFileSystem(std::string folder);

}  // namespace quern
