// Lets an endpoint write a body of any size as it is made, and still fail with a proper status.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>

#include "server/http.h"

namespace quern {

// Carries a body from the thread that makes it to the one that sends it, with little in between.
class BodyPipe {
 public:
  explicit BodyPipe(const HttpRequest& request) : request_(request) {}

  // Waits for a slow client.
  void Write(std::string_view bytes);
  // Ends the body, so that it goes out while the writer cleans up. Only the first call counts.
  void Close(std::exception_ptr failure = nullptr);
  // This and Write throw kCancelled once nobody is listening.
  void CheckClient();

 private:
  friend class BodyStream;

  const HttpRequest& request_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string buffer_;
  bool closed_ = false;
  bool abandoned_ = false;
  std::exception_ptr failure_;
};

// Runs `write` on a thread of its own, which ends before the response does. If it fails within the
// first megabyte, so does this call; a later failure drops the connection.
HttpResponse StreamResponse(const HttpRequest& request, std::string content_type,
                            std::function<void(BodyPipe&)> write);

}  // namespace quern
