#include "server/credentials.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fcntl.h>
#include <openssl/crypto.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "base/error.h"

namespace quern {
namespace {

bool SameSecret(std::string_view given, std::string_view known) {
  return given.size() == known.size() &&
         CRYPTO_memcmp(given.data(), known.data(), known.size()) == 0;
}

// What the Authorization header may offer as a credential.
std::vector<std::string> Offered(const HttpRequest& request) {
  const std::pair<std::string, std::string> header =
      absl::StrSplit(request.header("Authorization"), absl::MaxSplits(' ', 1));
  const std::string value(absl::StripAsciiWhitespace(header.second));
  if (absl::EqualsIgnoreCase(header.first, "Bearer")) return {value};
  std::string decoded;
  if (!absl::EqualsIgnoreCase(header.first, "Basic") || !absl::Base64Unescape(value, &decoded)) {
    return {};
  }
  std::vector<std::string> offered = absl::StrSplit(decoded, absl::MaxSplits(':', 1));
  offered.emplace_back(absl::StripSuffix(decoded, ":"));  // A secret may have a colon of its own.
  return offered;
}

// A browser adds remembered credentials to any request, whichever page makes it.
bool FromAnotherSite(const HttpRequest& request) {
  const std::string site = request.header("Sec-Fetch-Site");
  if (!site.empty()) return site != "same-origin" && site != "none";
  const std::string origin = request.header("Origin");
  return !origin.empty() && !origin.ends_with("://" + request.header("Host"));
}

}  // namespace

void Credentials::RequireReader(const HttpRequest& request) const {
  if (FromAnotherSite(request)) throw HttpError(403, "Pages of other sites may not read from here");
  const std::vector<std::string> offered = Offered(request);
  const auto offers = [&](const std::string& known) {
    return std::ranges::any_of(offered, [&](const auto& text) { return SameSecret(text, known); });
  };
  if (offers(secret) || offers(session)) return;
  if (offers(token)) throw HttpError(401, "The project token can only write; use the API secret");
  throw HttpError(401, offered.empty() ? "Missing credentials: send the API secret, by Basic or "
                                         "Bearer authentication"
                                       : "Invalid credentials");
}

std::string Credentials::SignIn(const HttpRequest& request) const {
  if (FromAnotherSite(request)) throw HttpError(403, "Pages of other sites may not sign in");
  if (SameSecret(request.fields["secret"], secret)) return session;
  if (request.fields["code"].empty()) throw HttpError(401, "That is not this server's secret");
  if (SameSecret(request.fields["code"], code) &&
      std::chrono::steady_clock::now() < code_ends->exchange({})) {
    return session;
  }
  throw HttpError(401, "That link has been used or has expired. Sign in with the secret");
}

bool Credentials::IsWriter(const HttpRequest& request) const {
  return MayWrite(request.fields["api_key"]) ||
         std::ranges::any_of(Offered(request), [this](const auto& text) { return MayWrite(text); });
}

bool Credentials::MayWrite(std::string_view text) const {
  return SameSecret(text, token) || SameSecret(text, secret);
}

std::string ReadOrMakeCredential(const std::string& path) {
  std::string text;
  if (std::ifstream(path) >> text) return text;
  text = RandomName();
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  const bool saved = file >= 0 && dprintf(file, "%s\n", text.c_str()) > 0 && fsync(file) == 0;
  if (file >= 0) close(file);
  if (!saved) ThrowErrno("cannot write " + path);
  return text;
}

}  // namespace quern
