// Who may read, and who may write.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "base/random_name.h"
#include "server/http.h"

namespace quern {

struct Credentials {
  std::string secret;  // Reads and writes.
  std::string token;   // Only writes, and may be public.
  // What the console sends in place of the secret. It only reads, and ends with the server.
  std::string session = RandomName();
  // Signs the console in, once and only for a while, since it is printed.
  std::string code = RandomName();
  std::shared_ptr<std::atomic<std::chrono::steady_clock::time_point>> code_ends =
      std::make_shared<std::atomic<std::chrono::steady_clock::time_point>>(
          std::chrono::steady_clock::now() + std::chrono::minutes(15));

  // Gives the session for the field `code` or `secret`, or throws.
  std::string SignIn(const HttpRequest& request) const;

  // Throws unless the request has the secret or the session, as a Bearer token or as either half of
  // Basic authentication, and was not made by another site's page.
  void RequireReader(const HttpRequest& request) const;

  // Whether the request has the secret or the token, in the same ways or as `api_key`.
  bool IsWriter(const HttpRequest& request) const;

  // Whether `text` is the token or the secret.
  bool MayWrite(std::string_view text) const;
};

// The content of the file at `path`. If there is none, it is made with random text, for its owner's
// eyes only.
std::string ReadOrMakeCredential(const std::string& path);

}  // namespace quern
