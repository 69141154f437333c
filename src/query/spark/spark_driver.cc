#include "query/spark/spark_driver.h"

#include <poll.h>
#include <unistd.h>

#include <chrono>
#include <deque>
#include <filesystem>
#include <fstream>
#include <map>
#include <ranges>

#include "base/bytes.h"
#include "base/process.h"
#include "query/worker_process.h"
#include "worker/frame.h"

namespace quern {
namespace {

constexpr int kHeartbeatMs = 20;
constexpr int kStopWithinMs = 8'000;
constexpr size_t kLogLinesShown = 6;

// Spark's scripts and its JVM print what they like, so the driver answers on descriptor 3.
constexpr const char* kRedirect = R"(log=$1; shift; exec "$@" 3>&1 >>"$log" 2>&1)";

std::string FindSparkSubmit() {
  const std::string home = VariableOr("SPARK_HOME", "");
  const std::string folders = home.empty() ? VariableOr("PATH", "") : home + "/bin";
  for (const auto folder : std::views::split(folders, ':')) {
    std::string path = std::string(folder.begin(), folder.end()) + "/spark-submit";
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  throw Error(ErrorCode::kUsage, "--cluster needs spark-submit, which is not {}",
              home.empty() ? "on the PATH; set SPARK_HOME" : "in " + folders + " ($SPARK_HOME)");
}

std::vector<std::string> Arguments(const SparkOptions& options) {
  std::vector<std::string> arguments = {
      "/bin/sh",  "-c",           kRedirect, "sh",           options.log,     FindSparkSubmit(),
      "--master", options.master, "--class", "quern.Driver", "--deploy-mode", "client"};
  const std::string jar = SiblingProgram("quern-spark.jar");
  if (!std::filesystem::exists(jar)) {
    throw Error(ErrorCode::kUsage, "--cluster needs {}; build it with ./dev spark", jar);
  }
  if (!std::ofstream(options.log)) ThrowErrno("cannot write " + options.log);
  for (const std::string& setting : options.conf)
    arguments.insert(arguments.end(), {"--conf", setting});
  arguments.insert(arguments.end(), {jar, SiblingProgram("quern-worker"),
                                     VariableOr("AWS_CA_BUNDLE", CertificateFile()),
                                     std::to_string(options.worker_memory)});
  return arguments;
}

// The last lines that are neither routine nor part of a stack trace.
std::string Complaints(const std::string& log) {
  std::deque<std::string> lines;
  std::ifstream file(log);
  for (std::string line; std::getline(file, line);) {
    const bool routine = line.find(" INFO ") != std::string::npos ||
                         line.starts_with("WARNING: ") || line.starts_with("Using Spark's") ||
                         line.starts_with("Picked up ") ||
                         line.find("NativeCodeLoader") != std::string::npos;
    if (line.empty() || line.starts_with('\t') || routine) continue;
    lines.push_back(line.substr(0, 300));
    if (lines.size() > kLogLinesShown) lines.pop_front();
  }
  std::string text;
  for (const std::string& line : lines) text += "\n  " + line;
  return text;
}

}  // namespace

// Driver.java writes this.
struct SparkDriver::Event {
  enum class Kind : uint8_t { kReport, kEnd, kFailure };
  Kind kind = Kind::kEnd;
  uint32_t number = 0;  // The batch, or at the end the slots.
  uint64_t report_limit = 0;
  std::string bytes;  // The report, which is empty if the worker ran out of memory, or the cause.

  auto Fields() { return std::tie(kind, number, report_limit, bytes); }
};

SparkDriver::SparkDriver(SparkOptions options)
    : options_(std::move(options)), process_(Arguments(options_)) {}

SparkDriver::~SparkDriver() {
  process_.CloseInput();
  pollfd ended = {process_.reply_descriptor(), POLLRDHUP, 0};
  TEMP_FAILURE_RETRY(poll(&ended, 1, kStopWithinMs));
}

uint32_t SparkDriver::Run(const SparkJob& job, const std::function<bool(BatchReport)>& take,
                          const std::function<void()>& heartbeat) {
  WritePacket(process_.request_descriptor(), Encode(job));
  std::map<uint32_t, std::string> waiting;
  uint32_t turn = 0;
  bool wanted = true;
  while (true) {
    Event event = Await(heartbeat);
    if (event.kind == Event::Kind::kFailure) Fail(event.bytes);
    if (event.kind == Event::Kind::kEnd) {
      Check(!wanted || turn == job.tasks.size(), "Spark reports every batch");
      slots_ = event.number;
      report_limit_ = event.report_limit;
      return ++jobs_;
    }
    if (!wanted) continue;
    if (event.bytes.empty()) throw OutOfMemoryError(options_.worker_memory);
    waiting[event.number] = std::move(event.bytes);
    while (wanted && waiting.contains(turn)) {
      wanted = take(Decode<BatchReport>(waiting.extract(turn++).mapped()));
    }
    // An empty packet cancels the job.
    if (!wanted && turn < job.tasks.size()) WritePacket(process_.request_descriptor(), "");
  }
}

SparkDriver::Event SparkDriver::Await(const std::function<void()>& heartbeat) const {
  pollfd ready = {process_.reply_descriptor(), POLLIN, 0};
  do {
    heartbeat();
  } while (poll(&ready, 1, kHeartbeatMs) <= 0);
  const std::optional<std::string> packet = ReadPacket(process_.reply_descriptor());
  if (!packet) Fail("");
  return Decode<Event>(*packet);
}

void SparkDriver::Fail(std::string_view cause) const {
  if (!cause.empty()) throw Error(ErrorCode::kIo, "Spark gave up: {}. See --spark-log", cause);
  throw Error(ErrorCode::kIo, "Spark stopped. --spark-log keeps all that it says; the last was:{}",
              Complaints(options_.log));
}

}  // namespace quern
