#pragma once

#include <functional>
#include <string>

#include "server/http_server.h"
#include "server/service.h"

namespace quern {

// Mixpanel's HTTP interface: routes, access, error responses and the request log.
class Api : public HttpHandler {
 public:
  // `log` gets a line for each request, from any thread.
  Api(Service& service, std::function<void(const std::string&)> log)
      : service_(service), log_(std::move(log)) {}

  bool Serves(std::string_view path) const override;
  HttpResponse Handle(HttpRequest& request) override;
  HttpResponse Refuse(const HttpRequest& request, const HttpError& error) override;
  void Finished(const HttpRequest& request, const HttpOutcome& outcome) override;

 private:
  HttpResponse Answer(HttpRequest& request);

  Service& service_;
  const std::function<void(const std::string&)> log_;
};

}  // namespace quern
