#include <cstdlib>

#include "cli/command.h"
#include "cli/import_flags.h"
#include "cli/interrupt.h"
#include "cli/resource_flags.h"
#include "cloud/object_store.h"
#include "server/api.h"

namespace quern {
namespace {

// How long the queries under way get to finish, once the server is asked to stop.
constexpr std::chrono::seconds kDrainTime(5);

void Log(const std::string& line) { std::fputs((line + "\n").c_str(), stderr); }

class ServeCommand : public Command {
  void Declare(Flags& flags) override {
    flags.Store(service_.store);
    flags.Text("--timezone", "ZONE", "The time zone of a new store (default: UTC)", live_.timezone);
    flags.Text("--host", "ADDRESS", "Where to listen (default: 127.0.0.1)", http_.host);
    flags.Count("--port", "Default: 8470; 0 picks a free one", http_.port);
    flags.Text("--secret", "TEXT", "Reads and writes (default: $QUERN_SECRET, or generated)",
               secret_);
    flags.Text("--token", "TEXT", "Only writes, for SDKs (default: $QUERN_TOKEN, or generated)",
               token_);
    flags.Text("--tls-cert", "FILE", "Serve HTTPS with this PEM certificate",
               http_.tls_certificate);
    flags.Text("--tls-key", "FILE", "The certificate's private key", http_.tls_key);
    flags.List("--allow-files", "DIR", "A folder that scripts may read; repeatable",
               allowed_folders_);
    flags.Text("--model", "FILE", "Answer /api/recommend from this saved model", model_);
    resources_.Declare(flags);
    flags.Count("--max-queries", "Queries that run at once (default: 8)", service_.max_running, 1);
    flags.Count("--max-queue", "Queries that may wait (default: 100)", service_.max_waiting);
    flags.Size("--max-body", "The largest request body, unpacked (default: 32M)", http_.max_body);
  }

  void Run() override {
    if (http_.tls_certificate.empty() != http_.tls_key.empty()) {
      throw Error(ErrorCode::kUsage, "--tls-cert and --tls-key go together");
    }
    if (IsS3(service_.store)) {
      throw Error(ErrorCode::kUsage,
                  "the server takes live writes, so its store must be on a disk");
    }
    for (const std::string& folder : allowed_folders_) {
      if (!std::filesystem::is_directory(folder)) {
        throw Error(ErrorCode::kUsage, "--allow-files: {} is not a folder", folder);
      }
      service_.allowed_folders.push_back(std::filesystem::canonical(folder));
    }
    if (model_) service_.model = std::make_shared<mining::Model>(mining::Model::Load(*model_));
    live_.on_compaction_error = [](std::string_view cause) {
      Log(fmt::format("Compaction failed, and will be tried again: {}", cause));
    };
    live_.hash_key = HashKey();
    auto writer = LiveWriter::Open(LocalFileSystem(), service_.store, live_);
    service_.credentials = {Credential("secret", secret_, "QUERN_SECRET"),
                            Credential("token", token_, "QUERN_TOKEN")};
    if (service_.credentials.secret == service_.credentials.token) {
      throw Error(ErrorCode::kUsage, "the token may be public, so the secret must differ from it");
    }
    if (resources_.memory == 0) resources_.memory = UsableMemory() / 4;
    service_.pool = resources_.Pool();
    service_.pool.keep_warm = true;
    service_.limits = resources_.Limits();

    Service service(service_, std::move(writer));
    Api api(service, Log);
    HttpServer server(http_, api);
    SetInterruptGrace(std::chrono::minutes(1));
    const std::stop_callback drain(
        InterruptToken(), [&] { service.closing_time = Service::Clock::now() + kDrainTime; });
    Log(fmt::format("Serving {} at {}", service_.store, server.url()));
    fmt::print("Open the console at {}/#code={}\n", server.url(), service_.credentials.code);
    std::fflush(stdout);
    server.Run(InterruptToken());
  }

  std::string Credential(const std::string& name, const std::optional<std::string>& flag,
                         const char* variable) const {
    if (flag == "") throw Error(ErrorCode::kUsage, "--{} must not be empty", name);
    std::string given = flag.value_or(VariableOr(variable, ""));
    unsetenv(variable);  // Workers have no need of it.
    if (!given.empty()) return given;
    const std::string path = service_.store + "/" + name;
    Log(fmt::format("The {} is in {}", name, path));
    return ReadOrMakeCredential(path);
  }

  LiveOptions live_;
  HttpOptions http_;
  ServiceOptions service_;
  ResourceFlags resources_ = {.timeout = std::chrono::minutes(2),
                              .temporary_bytes = uint64_t{8} << 30};
  std::vector<std::string> allowed_folders_;
  std::optional<std::string> secret_;
  std::optional<std::string> token_;
  std::optional<std::string> model_;
};

const bool kAdded =
    AddCommand<ServeCommand>("serve", "Answer Mixpanel's clients and SDKs over HTTP");

}  // namespace
}  // namespace quern
