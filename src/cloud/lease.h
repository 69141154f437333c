// Locks on S3, which has none of its own.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/file_system.h"

namespace quern {

// An exclusive lock: an object that only a conditional write can make, and that its holder keeps
// rewriting. One that nobody has rewritten for half a minute is taken over. Gives null if another
// has it, unless told to `wait`.
std::unique_ptr<FileLock> TakeLease(const std::string& url, bool wait);

// Throws unless every lease of this process has time left. A holder that was suspended or cut off
// must not write, so this comes before each write.
void RequireLeases();

// A write that the network holds up may arrive after another process has taken over. So if this one
// has a lease, the write replaces only what was there while the lease had time left.
void PutUnderLeases(const std::string& url, std::string_view bytes);

// Readers may lack the right to write, so they leave no trace. A file therefore counts as read
// until a day after the first call for it, which the object `marker` records. Null until then.
std::unique_ptr<FileLock> Retire(const std::string& marker);

}  // namespace quern
