// The running program and its machine.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace quern {

// The environment variable `name`, unless it is unset or empty.
std::string VariableOr(const char* name, const std::string& otherwise);

// The path of the program `name` in the folder of the running one.
std::string SiblingProgram(std::string_view name);

// The authorities that TLS clients trust: $SSL_CERT_FILE, or else the list that ships with Quern.
std::string CertificateFile();

// $TMPDIR, or else /var/tmp, since /tmp is often held in memory.
std::string TemporaryFolder();

// The cores and the bytes of memory that this process may use, within a container's limits.
uint32_t UsableCores();
uint64_t UsableMemory();

// Makes malloc keep freed buffers for reuse. Batches and blocks come and go all the time, and
// giving their memory back to the system would cost a page fault for each page of the next.
void ReuseFreedMemory();

// The bytes of this process that are resident and that no file backs. Any thread may ask.
uint64_t PrivateMemory();

// Gives freed memory back to the system.
void ReleaseFreedMemory();

}  // namespace quern
