// Reads and writes the messages of protocol.h on a blocking descriptor.
//
// A frame is a 64-bit length, that many bytes of encoded message, and then the bytes of each of its
// blocks. Those go straight between their strings and the descriptor.
//
// A write returns false, and a read nothing, if the other end has closed, even in the middle of a
// frame. Any other failure throws kIo. The writer must ignore SIGPIPE.
#pragma once

#include <optional>
#include <span>

#include "worker/protocol.h"

namespace quern {

// `blocks` arrive as the request's task.blocks, which must be empty here.
bool WriteRequest(int descriptor, const Request& request,
                  std::span<const Block* const> blocks = {});
std::optional<Request> ReadRequest(int descriptor);

bool WriteReply(int descriptor, Reply reply);
std::optional<Reply> ReadReply(int descriptor);

// A packet is a 64-bit length and that many bytes.
bool WritePacket(int descriptor, std::string_view bytes);
std::optional<std::string> ReadPacket(int descriptor);

}  // namespace quern
