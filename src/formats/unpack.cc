#include "formats/unpack.h"

#include <archive.h>
#include <archive_entry.h>

#include <exception>
#include <memory>

#include "base/buffer.h"
#include "base/error.h"
#include "formats/gzip.h"

namespace quern {
namespace {

class Archive final : public ByteStream {
 public:
  Archive(ByteStream& input, bool may_have_members) : input_(WithoutGzip(input)) {
    archive_read_support_filter_gzip(archive_.get());  // For a file that was packed twice.
    archive_read_support_filter_zstd(archive_.get());
    archive_read_support_filter_bzip2(archive_.get());
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_format_raw(archive_.get());
    archive_read_support_format_empty(archive_.get());
    if (may_have_members) {
      archive_read_support_format_zip_streamable(archive_.get());
      archive_read_support_format_tar(archive_.get());
    }
    Require(archive_read_open(archive_.get(), this, nullptr, Feed, nullptr));
  }

  // Null at the end.
  archive_entry* NextEntry() {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status != ARCHIVE_WARN) Require(status);  // The warnings are about the names of entries.
    ended_ = status == ARCHIVE_EOF;
    return ended_ ? nullptr : entry;
  }
  bool has_members() const { return archive_format(archive_.get()) != ARCHIVE_FORMAT_RAW; }

  // A gzip file's checksum comes after the end of the archive in it.
  void Drain() {
    while (input_->Read(block_.data(), block_.size()) > 0) continue;
  }

  size_t Read(char* into, size_t size) override {
    if (ended_) return 0;
    // A file that is not packed needs no copy, once the bytes that the library has seen are out.
    if (archive_filter_count(archive_.get()) == 1 && !has_members()) {
      if (given_ == fed_) return input_->Read(into, size);
      size = std::min<uint64_t>(size, fed_ - given_);
    }
    const size_t count = Require(archive_read_data(archive_.get(), into, size));
    given_ += count;
    return count;
  }

 private:
  static la_ssize_t Feed(archive* /*archive*/, void* data, const void** block) {
    auto& self = *static_cast<Archive*>(data);
    *block = self.block_.data();
    try {
      const size_t count = self.input_->Read(self.block_.data(), self.block_.size());
      self.fed_ += count;
      return static_cast<la_ssize_t>(count);
    } catch (...) {
      self.input_error_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  la_ssize_t Require(la_ssize_t result) const {
    if (input_error_) std::rethrow_exception(input_error_);
    if (result >= 0) return result;
    ThrowBadCompression(archive_error_string(archive_.get()));
  }

  const std::unique_ptr<ByteStream> input_;
  Buffer<char> block_ = Buffer<char>(128 << 10);
  bool ended_ = false;
  uint64_t fed_ = 0;
  uint64_t given_ = 0;
  std::exception_ptr input_error_;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(),
                                                                  archive_read_free};
};

}  // namespace

std::unique_ptr<ByteStream> Decompress(ByteStream& input) {
  auto archive = std::make_unique<Archive>(input, /*may_have_members=*/false);
  archive->NextEntry();
  return archive;
}

void Unpack(ByteStream& input, const std::string& name,
            const std::function<void(const std::string&, ByteStream&)>& use) {
  Archive outer(input, /*may_have_members=*/true);
  while (archive_entry* entry = outer.NextEntry()) {
    if (!outer.has_members()) return use(name, outer);
    const char* spelled = archive_entry_pathname(entry);
    const std::string path = spelled != nullptr ? spelled : "?";
    if (path == "[Content_Types].xml" || path.starts_with("xl/")) {
      throw Error(ErrorCode::kBadInput, "this is an Excel workbook. Save it as CSV");
    }
    const bool hidden = path[path.rfind('/') + 1] == '.';
    if (archive_entry_filetype(entry) != AE_IFREG || hidden) continue;
    const std::string inner_name = fmt::format("{}/{}", name, path);
    Archive inner(outer, /*may_have_members=*/false);
    if (inner.NextEntry() != nullptr) use(inner_name, inner);
  }
  outer.Drain();
}

}  // namespace quern
