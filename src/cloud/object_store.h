// The requests that Quern makes of S3. The AWS SDK does them, in a module.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file_system.h"
#include "base/module.h"

namespace quern {

constexpr std::string_view kS3Scheme = "s3://";

inline bool IsS3(std::string_view path) { return path.starts_with(kS3Scheme); }

struct ObjectHead {
  FileStatus status;
  std::string etag;
  std::chrono::seconds age{0};  // Since it was written, by the server's clock.
};

struct ListedObject {
  std::string name;  // Without its folder.
  FileStatus status;
};

// Every `url` is s3://BUCKET/KEY. Any thread may call any method. What the network loses is asked
// for again, and other failures throw kIo errors that name the URL and no credential.
class ObjectStore {
 public:
  virtual ~ObjectStore() = default;

  virtual std::optional<ObjectHead> Head(const std::string& url) = 0;
  // The objects and folders directly in a folder, by name. With `any`, it may stop after one.
  virtual std::vector<ListedObject> List(const std::string& url, bool any) = 0;
  // Exactly `size` bytes, which must be at least 1.
  virtual std::string Read(const std::string& url, uint64_t offset, size_t size) = 0;

  // The object appears whole or not at all.
  virtual void Put(const std::string& url, std::string_view bytes) = 0;
  // Writes only over the version `etag`, or with an empty one only where there is no object. Gives
  // the new version, or nothing if the condition failed.
  virtual std::optional<std::string> PutIf(const std::string& url, std::string_view bytes,
                                           const std::string& etag) = 0;
  virtual void Copy(const std::string& from, const std::string& to, uint64_t size) = 0;
  virtual void Delete(const std::string& url) = 0;
};

struct S3Module {
  static constexpr std::string_view kName = "s3";
  ObjectStore& (*store)();
};

inline ObjectStore& S3() { return Module<S3Module>().store(); }

}  // namespace quern
