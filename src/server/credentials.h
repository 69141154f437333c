// Who may read, and who may write.
#pragma once

#include <string>
#include <string_view>

#include "server/http.h"

namespace quern {

struct Credentials {
  std::string secret;  // Reads and writes.
  std::string token;   // Only writes, and may be public.

  // Throws unless the request has the secret, as a Bearer token or as either half of Basic
  // authentication, and was not made by another site's page.
  void RequireReader(const HttpRequest& request) const;

  // Whether the request has the secret or the token, in the same ways or as `api_key`.
  bool IsWriter(const HttpRequest& request) const;

  // Whether `text` is the token or the secret.
  bool MayWrite(std::string_view text) const;
};

// 128 unguessable bits, in hexadecimal.
std::string RandomText();

// The content of the file at `path`. If there is none, it is made with random text, for its owner's
// eyes only.
std::string ReadOrMakeCredential(const std::string& path);

}  // namespace quern
