#include "server/http_server.h"

#include <poll.h>

#include "base/error.h"
#include "base/units.h"
#include "server/httplib_config.h"

namespace quern {
namespace {

using Clock = std::chrono::steady_clock;
using Routing = httplib::Server::HandlerResponse;

constexpr size_t kMaxConnections = 4096;
constexpr int kMaxFormFields = 10000;
// Longer than clients and load balancers keep an idle connection, so that they close it first and
// never send into one that is closing.
constexpr std::chrono::seconds kKeepAlive(620);
constexpr std::chrono::seconds kStall(30);
constexpr const char* kExchangeKey = "exchange";

// A connection keeps its thread while it is idle, so in a pool it would hold up new ones.
class ThreadPerConnection : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> serve) override {
    const std::scoped_lock lock(mutex_);
    if (running_ >= kMaxConnections) return false;
    try {
      std::thread([this, serve = std::move(serve)] {
        serve();
        std::unique_lock last(mutex_);
        --running_;
        std::notify_all_at_thread_exit(ended_, std::move(last));
      }).detach();
    } catch (const std::system_error&) {
      return false;
    }
    ++running_;
    return true;
  }

  void shutdown() override {
    std::unique_lock lock(mutex_);
    ended_.wait(lock, [this] { return running_ == 0; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable ended_;
  size_t running_ = 0;
};

// Lives in the library's response, and so ends just after that has been sent.
struct Exchange {
  explicit Exchange(HttpHandler& handler) : handler(handler) {}
  ~Exchange() {
    outcome.time = Clock::now() - start;
    handler.Finished(request, outcome);
  }

  HttpHandler& handler;
  const Clock::time_point start = Clock::now();
  HttpRequest request;
  HttpResponse response;
  HttpOutcome outcome;
};

bool ClientGone(const httplib::Request& request) {
  if (request.ssl == nullptr) return request.is_connection_closed();
  // The library takes a TLS client's parting message for a sign of life.
  pollfd socket = {SSL_get_fd(static_cast<const SSL*>(request.ssl)), POLLRDHUP, 0};
  return poll(&socket, 1, 0) > 0;
}

bool WriteStream(Exchange& exchange, httplib::DataSink& sink) {
  try {
    for (std::string& part = exchange.response.body; !part.empty();
         part = exchange.response.more()) {
      if (!sink.write(part.data(), part.size())) throw std::runtime_error("the client hung up");
      exchange.outcome.bytes += part.size();
    }
  } catch (const std::exception&) {
    exchange.outcome.fault = "cut short";  // The cause may quote a script or its data.
    return false;
  }
  sink.done();
  return true;
}

void Respond(Exchange& exchange, HttpResponse answer, httplib::Response& out) {
  HttpResponse& response = exchange.response = std::move(answer);
  out.status = exchange.outcome.status = response.status;
  exchange.outcome.fault = response.fault;
  out.headers.clear();
  for (const auto& [name, value] : response.headers) out.set_header(name, value);
  if (!response.more) {
    exchange.outcome.bytes = response.body.size();
    if (!response.body.empty()) out.set_content(std::move(response.body), response.content_type);
    return;
  }
  out.set_chunked_content_provider(
      response.content_type,
      [&exchange](size_t, httplib::DataSink& sink) { return WriteStream(exchange, sink); });
}

std::unique_ptr<httplib::Server> NewServer(const HttpOptions& options) {
  if (options.tls_certificate.empty()) return std::make_unique<httplib::Server>();
  auto server = std::make_unique<httplib::SSLServer>(options.tls_certificate.c_str(),
                                                     options.tls_key.c_str());
  if (server->is_valid()) return server;
  throw Error(ErrorCode::kUsage, "{} and {} are not a PEM certificate and its private key",
              options.tls_certificate, options.tls_key);
}

}  // namespace

class HttpServer::Impl {
 public:
  Impl(const HttpOptions& options, HttpHandler& handler)
      : server_(NewServer(options)), handler_(handler), max_body_(options.max_body) {
    Configure();
    Route();
  }

  httplib::Server& server() { return *server_; }

 private:
  void Configure() {
    // The library's default would let a second server share the port unnoticed.
    server_->set_socket_options([](socket_t socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
    server_->set_tcp_nodelay(true)
        .set_keep_alive_max_count(std::numeric_limits<int32_t>::max())
        .set_keep_alive_timeout(kKeepAlive)
        .set_read_timeout(kStall)
        .set_write_timeout(kStall)
        .set_payload_max_length(max_body_);
  }

  void Route() {
    // The library matches paths with std::regex, which overflows the stack on a long one. So only
    // known paths get that far, and only for a POST, whose body cannot be read from here.
    server_->set_pre_routing_handler([this](const httplib::Request& in, httplib::Response& out) {
      Exchange& exchange = ExchangeOf(in, out);
      if (!handler_.Serves(exchange.request.path)) {
        out.status = 404;
      } else if (in.method == "POST") {
        return Routing::Unhandled;
      } else {
        Respond(exchange, handler_.Handle(exchange.request), out);
      }
      return Routing::Handled;
    });
    server_->Post(".*", [this](const httplib::Request& in, httplib::Response& out,
                               const httplib::ContentReader& reader) {
      Exchange& exchange = ExchangeOf(in, out);
      exchange.request.read_body = [&] { return ReadBody(in, out, reader, exchange.request); };
      Respond(exchange, handler_.Handle(exchange.request), out);
    });
    // Spares a client that asks first from sending a body only to have it refused.
    server_->set_expect_100_continue_handler(
        [this](const httplib::Request& in, httplib::Response& out) {
          return in.get_header_value_u64("Content-Length") > max_body_ ? out.status = 413 : 100;
        });
    server_->set_error_handler([this](const httplib::Request& in, httplib::Response& out) {
      if (!out.body.empty()) return Routing::Unhandled;
      Exchange& exchange = ExchangeOf(in, out);
      Respond(exchange, handler_.Refuse(exchange.request, Refusal(out.status)), out);
      return Routing::Handled;
    });
  }

  Exchange& ExchangeOf(const httplib::Request& in, httplib::Response& out) {
    if (auto* known = out.user_data.get<std::shared_ptr<Exchange>>(kExchangeKey)) return **known;
    // A result is made anew for each request, so parts of it cannot be asked for.
    const_cast<httplib::Request&>(in).ranges.clear();
    const auto exchange = std::make_shared<Exchange>(handler_);
    HttpRequest& request = exchange->request;
    request = {.method = in.method,
               .path = in.path,
               .target = in.target,
               .client = in.remote_addr,
               .header = [&in](const std::string& name) { return in.get_header_value(name); },
               .read_body = [] { return std::string(); },
               .client_gone = [&in] { return ClientGone(in); }};
    if (request.path.size() > 1 && request.path.ends_with('/')) request.path.pop_back();
    for (const auto& [name, value] : in.params) request.fields.Set(name, value);
    out.user_data.set(kExchangeKey, exchange);
    return *exchange;
  }

  std::string ReadBody(const httplib::Request& in, const httplib::Response& out,
                       const httplib::ContentReader& reader, HttpRequest& request) const {
    std::string text;
    const auto append = [&](const char* data, size_t size) {
      text.append(data, size);
      return true;
    };
    if (!in.is_multipart_form_data()) {
      if (!reader(append)) throw Refusal(out.status);
      return text;
    }
    std::string name;
    const auto next_part = [&](const httplib::FormData& part) {
      request.fields.Set(std::exchange(name, part.name), std::exchange(text, {}));
      return true;
    };
    if (!reader(next_part, append)) throw Refusal(out.status);
    next_part({});
    return "";
  }

  HttpError Refusal(int status) const {
    switch (status) {
      case 404:
        return {status, "There is no such endpoint"};
      case 413:
        return {status, fmt::format("The request's body, as sent or unpacked, exceeds the size "
                                    "limit of {}",
                                    FormatSize(max_body_))};
      case 414:
        return {status, "The URL exceeds the size limit of 1 MiB; send a POST instead"};
      case 415:
        return {status, "Content-Encoding must be gzip or deflate"};
      default:
        return {400, "The request is malformed, or its body is cut short or badly compressed"};
    }
  }

  const std::unique_ptr<httplib::Server> server_;
  HttpHandler& handler_;
  const uint64_t max_body_;
};

HttpServer::HttpServer(const HttpOptions& options, HttpHandler& handler)
    : impl_(std::make_unique<Impl>(options, handler)) {
  httplib::Server& server = impl_->server();
  int port = options.port;
  errno = EADDRNOTAVAIL;  // Stands if the host's name is unknown.
  if (port == 0 ? (port = server.bind_to_any_port(options.host)) < 0
                : !server.bind_to_port(options.host, port)) {
    ThrowErrno(fmt::format("cannot listen on {} port {}", options.host, options.port));
  }
  const bool ipv6 = options.host.find(':') != std::string::npos;
  url_ = fmt::format("{}://{}:{}", options.tls_certificate.empty() ? "http" : "https",
                     ipv6 ? "[" + options.host + "]" : options.host, port);
}

HttpServer::~HttpServer() = default;

void HttpServer::Run(const std::stop_token& stop) {
  httplib::Server& server = impl_->server();
  // The library ignores a stop that comes before it runs. It asks for its queue just after that.
  std::optional<std::stop_callback<std::function<void()>>> on_stop;
  server.new_task_queue = [&] {
    on_stop.emplace(stop, [&] { server.stop(); });
    return new ThreadPerConnection;
  };
  if (!server.listen_after_bind()) ThrowErrno("cannot accept connections");
}

void ParseForm(std::string_view text, Fields& fields) {
  if (std::ranges::count(text, '&') >= kMaxFormFields) {
    throw HttpError(413, fmt::format("A form may have at most {} fields", kMaxFormFields));
  }
  httplib::Params params;
  httplib::detail::parse_query_text(text.data(), text.size(), params);
  for (auto& [name, value] : params) fields.Set(name, std::move(value));
}

}  // namespace quern
