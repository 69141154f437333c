#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <stop_token>
#include <string>

#include "server/http.h"

namespace quern {

struct HttpOptions {
  std::string host = "127.0.0.1";
  uint16_t port = 8470;         // 0 picks a free one.
  std::string tls_certificate;  // PEM files. With none, the server speaks plain HTTP.
  std::string tls_key;
  uint64_t max_body = 32 << 20;  // Bytes, both as sent and unpacked.
};

// What became of a request.
struct HttpOutcome {
  int status = 0;
  uint64_t bytes = 0;  // Of the body, before compression.
  std::string fault;   // The response's, or that its body was cut short.
  std::chrono::duration<double> time{};
};

// Many threads call these at once. None may throw.
class HttpHandler {
 public:
  virtual ~HttpHandler() = default;

  // Whether a request for `path` goes to Handle. Any other is refused with 404.
  virtual bool Serves(std::string_view path) const = 0;
  virtual HttpResponse Handle(HttpRequest& request) = 0;
  // The response to a request that cannot be handled, of which only a part may be known.
  virtual HttpResponse Refuse(const HttpRequest& request, const HttpError& error) = 0;
  // Called once for every request, after its response.
  virtual void Finished(const HttpRequest& request, const HttpOutcome& outcome) = 0;
};

// HTTP/1.1 with keep-alive, gzip and TLS, on a thread for each connection.
class HttpServer {
 public:
  // Takes the port, or throws. `handler` outlives the server.
  HttpServer(const HttpOptions& options, HttpHandler& handler);
  ~HttpServer();

  const std::string& url() const { return url_; }

  // Returns once `stop` is requested and the requests under way have been answered.
  void Run(const std::stop_token& stop);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
  std::string url_;
};

}  // namespace quern
