#include "server/streamed_response.h"

#include <memory>
#include <thread>
#include <utility>

#include "base/error.h"

namespace quern {
namespace {

constexpr size_t kPartBytes = 1 << 20;

Error ClientGone() { return Error(ErrorCode::kCancelled, "the client hung up"); }

}  // namespace

void BodyPipe::Write(std::string_view bytes) {
  std::unique_lock lock(mutex_);
  while (!bytes.empty()) {
    changed_.wait(lock, [this] { return abandoned_ || buffer_.size() < kPartBytes; });
    if (abandoned_) throw ClientGone();
    const std::string_view part = bytes.substr(0, kPartBytes - buffer_.size());
    buffer_ += part;
    bytes.remove_prefix(part.size());
    if (buffer_.size() == kPartBytes) changed_.notify_all();
  }
}

void BodyPipe::Close(std::exception_ptr failure) {
  {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(closed_, true)) return;
    failure_ = std::move(failure);
  }
  changed_.notify_all();
}

void BodyPipe::CheckClient() {
  const std::scoped_lock lock(mutex_);
  if (abandoned_ || request_.client_gone()) throw ClientGone();
}

// The reading end of a pipe, and the thread that writes to it.
class BodyStream {
 public:
  BodyStream(const HttpRequest& request, std::function<void(BodyPipe&)> write)
      : pipe_(request), writer_([this, write = std::move(write)] {
          try {
            write(pipe_);
            pipe_.Close();
          } catch (...) {
            pipe_.Close(std::current_exception());
          }
        }) {}

  ~BodyStream() {
    const std::scoped_lock lock(pipe_.mutex_);
    pipe_.abandoned_ = true;
    pipe_.changed_.notify_all();
  }

  // A full part, or a shorter one at the end.
  std::string Read() {
    std::unique_lock lock(pipe_.mutex_);
    pipe_.changed_.wait(lock,
                        [this] { return pipe_.closed_ || pipe_.buffer_.size() == kPartBytes; });
    if (pipe_.failure_) std::rethrow_exception(pipe_.failure_);
    pipe_.changed_.notify_all();
    return std::exchange(pipe_.buffer_, {});
  }

 private:
  BodyPipe pipe_;
  std::jthread writer_;
};

HttpResponse StreamResponse(const HttpRequest& request, std::string content_type,
                            std::function<void(BodyPipe&)> write) {
  const auto stream = std::make_shared<BodyStream>(request, std::move(write));
  HttpResponse response = {.content_type = std::move(content_type), .body = stream->Read()};
  if (response.body.size() == kPartBytes) response.more = [stream] { return stream->Read(); };
  response.keep_until_sent = stream;
  return response;
}

}  // namespace quern
