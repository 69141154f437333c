#include "files/file_list.h"

#include <fnmatch.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <set>

#include "base/bytes.h"
#include "base/error.h"
#include "base/file_system.h"
#include "base/parallel.h"
#include "base/units.h"
#include "cloud/any_file_system.h"
#include "cloud/object_store.h"
#include "store/hash.h"

namespace quern {
namespace {

namespace fs = std::filesystem;

constexpr size_t kNone = std::string::npos;
constexpr size_t kMostAlternatives = 10'000;

bool HasWildcard(const fs::path& part) { return part.native().find_first_of("*?[") != kNone; }

// The patterns that {a,b} stands for, innermost braces first.
std::vector<std::string> ExpandBraces(const std::string& pattern) {
  std::vector<std::string> done;
  std::vector<std::string> waiting = {pattern};
  for (size_t steps = 0; !waiting.empty(); ++steps) {
    if (steps > kMostAlternatives) {
      throw Error(ErrorCode::kBadInput, "a pattern has more than {} alternatives in braces",
                  FormatCount(kMostAlternatives));
    }
    const std::string text = std::move(waiting.back());
    waiting.pop_back();
    const size_t close = text.find('}');
    const size_t open = close == kNone ? kNone : text.rfind('{', close);
    if (open == kNone) done.push_back(text);
    for (size_t end = close; open != kNone && end > open;) {
      const size_t start = text.find_last_of(",{", end - 1);
      waiting.push_back(text.substr(0, open) + text.substr(start + 1, end - start - 1) +
                        text.substr(close + 1));
      end = start;
    }
  }
  return done;
}

class Finder {
 public:
  explicit Finder(const TaskEnvironment& environment) : allowed_(environment.allowed_folders) {}

  void Find(const std::string& pattern) {
    if (pattern == "-") {
      const char* saved = allowed_ ? nullptr : std::getenv(kStandardInputVariable);
      if (saved == nullptr) throw Error(ErrorCode::kBadInput, "{}", kNoStandardInput);
      const size_t before = files.size();
      Take(saved);
      if (files.size() > before) files.back().name = "<stdin>";
      return;
    }
    // A client knows nothing of the server's own folder, so its paths may start in an allowed one.
    std::vector<fs::path> bases;
    if (allowed_) bases.assign(allowed_->begin(), allowed_->end());
    remote_ = IsS3(pattern) && !allowed_;
    bases.emplace_back();
    matched_ = false;
    for (const fs::path& base : bases) {
      base_ = base;
      if (!matched_ && pattern.find('\0') == kNone)
        Search(pattern.substr(remote_ ? kS3Scheme.size() : 0));
    }
    if (matched_) return;
    if (!allowed_) throw Error(ErrorCode::kBadInput, "no file matches '{}'", pattern);
    throw Error(ErrorCode::kBadInput,
                "no file matches '{}' in the folders that the server allows with --allow-files",
                pattern);
  }

  std::vector<InputFile> files;

 private:
  void Search(const std::string& pattern) {
    // Going up from a folder would tell whether that folder exists.
    const auto as_path = [&](const fs::path& path) {
      return allowed_ ? path.lexically_normal() : path;
    };
    const fs::path literal = as_path(pattern);
    Take(literal);
    if (matched_) return;
    for (const std::string& alternative : ExpandBraces(pattern)) {
      const fs::path path = as_path(alternative);
      const std::vector<fs::path> parts(path.begin(), path.end());
      tried_.clear();
      Match({}, parts);
    }
  }

  // Empty if there is no such thing, or it is out of bounds.
  fs::path Resolve(const fs::path& name) const {
    if (remote_) return Shown(name);
    std::error_code error;
    const fs::path path = fs::canonical(base_ / (name.empty() ? "." : name), error);
    if (error == std::errc::permission_denied && !allowed_) {
      throw Error(ErrorCode::kIo, "cannot reach {}: {}", name.native(), error.message());
    }
    const auto holds = [&](const std::string& folder) {
      return (path / "").native().starts_with((fs::path(folder) / "").native());
    };
    return error || (allowed_ && std::ranges::none_of(*allowed_, holds)) ? fs::path() : path;
  }

  std::string Shown(const fs::path& name) const {
    return remote_ ? std::string(kS3Scheme) + name.native() : name.native();
  }

  std::optional<FileStatus> StatusOf(const fs::path& path) const {
    if (const auto listed = listed_.find(path); listed != listed_.end()) return listed->second;
    return path.empty() ? std::nullopt : AnyFileSystem().Status(path);
  }

  // A listing of S3 has each object's status, which saves a request for each.
  std::vector<std::string> List(const fs::path& folder) {
    if (!remote_) return LocalFileSystem().List(folder);
    std::vector<std::string> names;
    for (const ListedObject& object : S3().List(folder, /*any=*/false)) {
      listed_[folder / object.name] = object.status;
      names.push_back(object.name);
    }
    return names;
  }

  void Match(fs::path name, std::span<const fs::path> parts) {
    for (; !parts.empty() && !HasWildcard(parts[0]); parts = parts.subspan(1)) name /= parts[0];
    if (parts.empty()) return Take(name);
    const fs::path folder = Resolve(name);
    const bool is_folder = StatusOf(folder).value_or(FileStatus()).directory;
    if (!is_folder || !tried_.emplace(folder, parts.size()).second) return;
    const bool any_depth = parts[0] == "**" && parts.size() > 1;
    if (any_depth) Match(name, parts.subspan(1));
    for (const std::string& entry : List(folder)) {
      if (fnmatch(parts[0].c_str(), entry.c_str(), FNM_PERIOD) != 0) continue;
      if (entry.starts_with('_') && parts[0].native().find_first_not_of('*') == kNone) continue;
      Match(name / entry, parts.subspan(any_depth ? 0 : 1));
    }
  }

  void Take(const fs::path& name) {
    std::error_code error;
    const bool special = !remote_ && fs::is_other(base_ / name, error);
    if (special && !allowed_) {
      throw Error(ErrorCode::kBadInput, "{} is a pipe or a device; save its content to a file",
                  name.native());
    }
    const fs::path path = name.empty() ? name : Resolve(name);
    const std::optional<FileStatus> status = special ? std::nullopt : StatusOf(path);
    if (!status) return;
    const bool fresh = taken_.insert(path).second;
    if (!status->directory) {
      matched_ = true;
      if (fresh) files.push_back({Shown(name), path, status->size, status->modified});
    } else if (fresh) {
      for (const std::string& entry : List(path)) {
        if (!entry.starts_with('.') && !entry.starts_with('_')) Take(name / entry);
      }
      taken_.erase(path);
    }
  }

  const std::optional<std::vector<std::string>>& allowed_;
  fs::path base_;
  bool remote_ = false;  // Names then start with the bucket.
  std::map<std::string, FileStatus> listed_;
  bool matched_ = false;
  std::set<std::string> taken_;  // Files, and the folders that are being gone through.
  std::set<std::pair<std::string, size_t>> tried_;  // Links can make a loop.
};

}  // namespace

std::vector<InputFile> FindFiles(std::span<const std::string> patterns,
                                 const TaskEnvironment& environment) {
  std::string key = Encode(std::vector(patterns.begin(), patterns.end()));
  if (const auto known = environment.file_lists.find(key); known != environment.file_lists.end()) {
    return Decode<std::vector<InputFile>>(known->second);
  }
  Finder finder(environment);
  for (const std::string& pattern : patterns) finder.Find(pattern);
  environment.file_lists.emplace(std::move(key), Encode(finder.files));
  return std::move(finder.files);
}

InputFile FindFile(const std::string& path, const TaskEnvironment& environment) {
  std::vector<InputFile> files = FindFiles({&path, 1}, environment);
  if (files.size() == 1) return std::move(files[0]);
  throw Error(ErrorCode::kBadInput, "'{}' names {} files, where one is expected", path,
              files.size());
}

void VisitFiles(std::span<const InputFile> files, const std::function<void(size_t)>& visit) {
  ParallelFor(files.size(), std::ranges::any_of(files, IsS3, &InputFile::path) ? 16 : 1, visit);
}

std::string FingerprintOf(std::span<const InputFile> files) {
  uint64_t hash = 0;
  for (const InputFile& file : files) {
    hash = HashBytes(fmt::format("{} {} {}", file.path, file.size, file.modified), hash);
  }
  return fmt::format("{:016x}", hash);
}

std::string DescribeFiles(std::span<const InputFile> files) {
  uint64_t size = 0;
  for (const InputFile& file : files) size += file.size;
  return fmt::format("{} ({})",
                     files.size() == 1 ? files[0].name : FormatCount(files.size()) + " files",
                     FormatSize(size));
}

}  // namespace quern
