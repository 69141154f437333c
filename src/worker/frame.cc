#include "worker/frame.h"

#include <sys/uio.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <utility>

#include "base/bytes.h"

namespace quern {
namespace {

iovec Piece(const void* data, size_t size) { return {const_cast<void*>(data), size}; }

// Calls readv or writev until all of `pieces` have moved.
bool Transfer(decltype(readv) call, int descriptor, std::vector<iovec> pieces) {
  std::erase_if(pieces, [](const iovec& piece) { return piece.iov_len == 0; });
  for (std::span<iovec> rest = pieces; !rest.empty();) {
    const auto count = static_cast<int>(std::min<size_t>(rest.size(), IOV_MAX));
    const ssize_t result = call(descriptor, rest.data(), count);
    if (result < 0 && errno == EINTR) continue;
    if (result == 0 || (result < 0 && (errno == EPIPE || errno == ECONNRESET))) return false;
    if (result < 0) ThrowErrno("cannot talk to a worker process");
    auto moved = static_cast<size_t>(result);
    for (; !rest.empty() && moved >= rest[0].iov_len; rest = rest.subspan(1)) {
      moved -= rest[0].iov_len;
    }
    if (moved > 0) {
      rest[0] = Piece(static_cast<char*>(rest[0].iov_base) + moved, rest[0].iov_len - moved);
    }
  }
  return true;
}

template <typename Message>
bool WriteFrame(int descriptor, const Message& message, std::span<const Block* const> blocks) {
  ByteWriter writer;
  writer.Put(message);
  uint64_t length = 0;
  std::vector<iovec> pieces = {Piece(&length, sizeof length), {}};
  for (const Block* block : blocks) {
    std::apply([&](const auto&... field) { (writer.Put(field), ...); },
               const_cast<Block*>(block)->Header());
    writer.Put<uint64_t>(block->bytes.size());
    pieces.push_back(Piece(block->bytes.data(), block->bytes.size()));
  }
  length = writer.bytes().size();
  pieces[1] = Piece(writer.bytes().data(), length);
  return Transfer(writev, descriptor, std::move(pieces));
}

// `blocks` is the member of `message` that holds them.
template <typename Message>
bool ReadFrame(int descriptor, Message& message, std::vector<Block>& blocks) {
  const std::optional<std::string> encoded = ReadPacket(descriptor);
  if (!encoded) return false;
  ByteReader reader(*encoded);
  reader.Get(message);
  while (!reader.done()) {
    Block& block = blocks.emplace_back();
    std::apply([&](auto&... field) { (reader.Get(field), ...); }, block.Header());
    block.bytes.resize(reader.Get<uint64_t>());
  }
  std::vector<iovec> pieces;
  pieces.reserve(blocks.size());
  for (Block& block : blocks) pieces.push_back(Piece(block.bytes.data(), block.bytes.size()));
  return Transfer(readv, descriptor, std::move(pieces));
}

}  // namespace

bool WritePacket(int descriptor, std::string_view bytes) {
  const uint64_t length = bytes.size();
  return Transfer(writev, descriptor, {Piece(&length, sizeof length), Piece(bytes.data(), length)});
}

std::optional<std::string> ReadPacket(int descriptor) {
  uint64_t length = 0;
  if (!Transfer(readv, descriptor, {Piece(&length, sizeof length)})) return {};
  std::string bytes(length, '\0');
  if (!Transfer(readv, descriptor, {Piece(bytes.data(), length)})) return {};
  return bytes;
}

bool WriteRequest(int descriptor, const Request& request, std::span<const Block* const> blocks) {
  Check(request.task.blocks.empty(), "a request's blocks are passed beside it");
  return WriteFrame(descriptor, request, blocks);
}

std::optional<Request> ReadRequest(int descriptor) {
  Request request;
  if (!ReadFrame(descriptor, request, request.task.blocks)) return std::nullopt;
  return request;
}

bool WriteReply(int descriptor, Reply reply) {
  const std::vector<Block> blocks = std::exchange(reply.blocks, {});
  std::vector<const Block*> pointers;
  pointers.reserve(blocks.size());
  for (const Block& block : blocks) pointers.push_back(&block);
  return WriteFrame(descriptor, reply, pointers);
}

std::optional<Reply> ReadReply(int descriptor) {
  Reply reply;
  if (!ReadFrame(descriptor, reply, reply.blocks)) return std::nullopt;
  return reply;
}

}  // namespace quern
