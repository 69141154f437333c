// Requests and responses, as endpoints see them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace quern {

// Named values from a query string or a form.
class Fields {
 public:
  void Set(std::string name, std::string value) { values_[std::move(name)] = std::move(value); }

  // Empty if there is no such field.
  std::string_view operator[](std::string_view name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? std::string_view() : found->second;
  }

  bool IsOn(std::string_view name) const { return (*this)[name] == "1" || (*this)[name] == "true"; }

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

// Valid until its response has been sent.
struct HttpRequest {
  std::string method;
  std::string path;    // With no trailing slash.
  std::string target;  // The path and the query, as sent.
  std::string client;  // An address.
  Fields fields;       // Of the query string, at first.

  // Empty if there is no such header.
  std::function<std::string(const std::string& name)> header;
  // Called at most once. Gives the unpacked body, or adds a multipart body to `fields`.
  std::function<std::string()> read_body;
  // Any thread may ask.
  std::function<bool()> client_gone;
};

struct HttpResponse {
  int status = 200;
  std::string content_type;
  std::string body;
  // If set, the body goes on with what this gives, until that is empty. If it throws, the
  // connection is dropped, so that the client cannot take a part for the whole.
  std::function<std::string()> more;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string fault;  // For the operator: what went wrong on the server's side.
  // What takes time to destroy, and should not make the client wait.
  std::shared_ptr<void> keep_until_sent;
};

// A refusal whose status no ErrorCode implies.
class HttpError : public std::runtime_error {
 public:
  HttpError(int status, const std::string& message) : runtime_error(message), status_(status) {}

  int status() const { return status_; }

 private:
  int status_;
};

// Adds the fields of application/x-www-form-urlencoded text. Throws a 413 if they are absurdly
// many.
void ParseForm(std::string_view text, Fields& fields);

// Adds the fields of a form, a multipart form or a JSON object in the request's body.
void ReadFields(HttpRequest& request);

// These give nothing for a field that is absent, and throw a 400 for one that is malformed.
std::optional<uint64_t> CountField(const Fields& fields, std::string_view name, uint64_t most);
std::optional<std::vector<std::string>> ListField(const Fields& fields, std::string_view name);

}  // namespace quern
