#include "unit/store/fake_disk.h"

#include "base/error.h"

namespace quern {

class FakeDisk::File final : public ByteStream,
                             public MappedFile,
                             public WritableFile,
                             public ScratchFile {
 public:
  File(FakeDisk& disk, std::shared_ptr<Node> node) : disk_(disk), node_(std::move(node)) {}

  std::string_view bytes() const override { return node_->bytes; }

  size_t Read(char* into, size_t size) override {
    const auto lock = disk_.Step();
    const size_t count = node_->bytes.copy(into, size, position_);
    position_ += count;
    return count;
  }
  // In two steps, so that a failure can leave half of it.
  void Append(std::string_view bytes) override {
    for (const auto half : {bytes.substr(0, bytes.size() / 2), bytes.substr(bytes.size() / 2)}) {
      const auto lock = disk_.Step();
      node_->bytes += half;
    }
  }
  void Sync() override {
    const auto lock = disk_.Step();
    node_->synced = node_->bytes.size();
  }
  void Write(uint64_t offset, std::string_view bytes) override {
    const auto lock = disk_.Step();
    node_->bytes.resize(std::max(node_->bytes.size(), offset + bytes.size()));
    node_->bytes.replace(offset, bytes.size(), bytes);
  }
  std::string Read(uint64_t offset, size_t size) override {
    const auto lock = disk_.Step();
    return node_->bytes.substr(offset, size);
  }

 private:
  FakeDisk& disk_;
  std::shared_ptr<Node> node_;
  size_t position_ = 0;
};

class FakeDisk::Held final : public FileLock {
 public:
  Held(FakeDisk& disk, std::shared_ptr<Node> node) : disk_(disk), node_(std::move(node)) {}
  ~Held() override {
    const std::scoped_lock lock(disk_.mutex_);
    node_->holders = std::max(node_->holders - 1, 0);
    disk_.unlocked_.notify_all();
  }

 private:
  FakeDisk& disk_;
  std::shared_ptr<Node> node_;
};

std::unique_lock<std::recursive_mutex> FakeDisk::Step() {
  std::unique_lock lock(mutex_);
  if (before_step) before_step();
  return lock;
}

std::shared_ptr<FakeDisk::Node> FakeDisk::Require(const std::string& path) {
  if (!names_.contains(path)) throw Error(ErrorCode::kIo, "there is no {}", path);
  return names_[path];
}

void FakeDisk::Add(const std::string& path, Node node) {
  node.synced = node.bytes.size();
  node.holders = 0;
  durable_[path] = names_[path] = std::make_shared<Node>(std::move(node));
}

void FakeDisk::Put(const std::string& path, std::string bytes) {
  const std::scoped_lock lock(mutex_);
  Add(path, {false, std::move(bytes)});
}

std::map<std::string, std::string> FakeDisk::Files(const std::string& directory) {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, std::string> files;
  for (const auto& [path, node] : names_) {
    if (path.starts_with(directory + '/')) files[path] = node->bytes;
  }
  return files;
}

std::unique_ptr<FakeDisk> FakeDisk::Copy() {
  const std::scoped_lock lock(mutex_);
  auto copy = std::make_unique<FakeDisk>();
  for (const auto& [path, node] : names_) copy->Add(path, *node);
  return copy;
}

std::unique_ptr<FakeDisk> FakeDisk::AfterPowerCut(std::mt19937& random) {
  const std::scoped_lock lock(mutex_);
  Names either = names_;
  either.insert(durable_.begin(), durable_.end());
  auto after = std::make_unique<FakeDisk>();
  for (const auto& [path, any] : either) {
    const Names& names = random() % 2 == 0 ? names_ : durable_;
    if (!names.contains(path)) continue;
    Node node = *names.at(path);
    const size_t unsynced = node.bytes.size() - node.synced;
    if (unsynced > 0 && random() % 2 == 0) node.bytes[node.synced + random() % unsynced] ^= 0x55;
    if (unsynced > 0 && random() % 2 == 0) node.bytes.resize(node.synced + random() % unsynced);
    after->Add(path, std::move(node));
  }
  return after;
}

std::optional<FileStatus> FakeDisk::Status(const std::string& path) {
  const auto lock = Step();
  if (!names_.contains(path)) return {};
  return FileStatus{names_[path]->directory, names_[path]->bytes.size()};
}

std::vector<std::string> FakeDisk::List(const std::string& directory) {
  const auto lock = Step();
  std::vector<std::string> names;
  for (const auto& [path, node] : names_) {
    if (path.starts_with(directory + '/') && path.rfind('/') == directory.size()) {
      names.push_back(path.substr(directory.size() + 1));
    }
  }
  return names;
}

std::unique_ptr<ByteStream> FakeDisk::Open(const std::string& path) {
  const auto lock = Step();
  return std::make_unique<File>(*this, Require(path));
}

std::unique_ptr<MappedFile> FakeDisk::Map(const std::string& path) {
  const auto lock = Step();
  return std::make_unique<File>(*this, std::make_shared<Node>(*Require(path)));
}

std::unique_ptr<WritableFile> FakeDisk::Create(const std::string& path) {
  const auto lock = Step();
  std::shared_ptr<Node>& node = names_[path];
  if (!node) node = std::make_shared<Node>();
  node->bytes.clear();
  node->synced = 0;
  return std::make_unique<File>(*this, node);
}

std::unique_ptr<WritableFile> FakeDisk::OpenToAppend(const std::string& path) {
  const auto lock = Step();
  return std::make_unique<File>(*this, Require(path));
}

std::unique_ptr<ScratchFile> FakeDisk::CreateScratch(const std::string& directory) {
  const auto lock = Step();
  Require(directory);
  ++scratch_files_;
  return std::make_unique<File>(*this, std::make_shared<Node>());
}

bool FakeDisk::MakeDirectory(const std::string& path) {
  const auto lock = Step();
  if (names_.contains(path)) return false;
  Add(path, {.directory = true});
  return true;
}

void FakeDisk::Rename(const std::string& from, const std::string& to) {
  const auto lock = Step();
  names_[to] = Require(from);
  names_.erase(from);
}

void FakeDisk::Remove(const std::string& path) {
  const auto lock = Step();
  names_.erase(path);
}

void FakeDisk::SyncDirectory(const std::string& path) {
  const auto lock = Step();
  const auto inside = [&](const auto& name) { return name.first.starts_with(path + '/'); };
  std::erase_if(durable_, inside);
  for (const auto& name : names_) {
    if (inside(name)) durable_.insert(name);
  }
}

std::unique_ptr<FileLock> FakeDisk::Lock(const std::string& path, LockMode mode) {
  auto lock = Step();
  if (!names_.contains(path)) return nullptr;
  const std::shared_ptr<Node> node = names_[path];
  const bool shared = mode == LockMode::kShared;
  const auto free = [&] { return shared ? node->holders >= 0 : node->holders == 0; };
  if (mode >= LockMode::kExclusiveIfFree && !free()) return nullptr;
  unlocked_.wait(lock, free);
  if (!names_.contains(path)) return nullptr;
  node->holders = shared ? node->holders + 1 : -1;
  return std::make_unique<Held>(*this, node);
}

}  // namespace quern
