// Runs a query for the console, and answers with all that it shows of the run.

#include <algorithm>

#include "base/json.h"
#include "query/script_error.h"
#include "server/console_endpoints.h"
#include "server/query_job.h"

namespace quern {
namespace {

// More would not make a browser any more useful.
constexpr uint64_t kMaxRows = 200'000;
constexpr uint64_t kMaxRowBytes = 64 << 20;
constexpr size_t kMaxLogs = 2000;
constexpr size_t kMaxLogBytes = 4 << 20;

Value Texts(const std::vector<std::string>& texts) {
  Value::Array list;
  for (const std::string& text : texts) list.push_back(Value::String(text));
  return Value::MakeArray(std::move(list));
}

Value FaultValue(const ScriptFault& fault) {
  return Value::MakeObject({{"message", Value::String(fault.summary)},
                            {"line", Value::Number(fault.line)},
                            {"column", Value::Number(fault.column)},
                            {"stack", Texts(fault.stack)},
                            {"record", Value::String(fault.record)}});
}

class ConsoleRun {
 public:
  explicit ConsoleRun(BodyPipe& body) : body_(body) {}

  void Run(QueryJob& job) {
    body_.Write("{\"rows\":[");
    Value error = Value::Null();
    try {
      job.Run({.output = std::bind_front(&ConsoleRun::AddRows, this),
               .log = std::bind_front(&ConsoleRun::AddLog, this),
               .note = [this](std::string_view text) { notes_.emplace_back(text); },
               .log_source = [this](uint32_t stage, uint32_t task) { source_ = {stage, task}; }});
    } catch (const ScriptError& failure) {
      error = FaultValue(failure.fault());
    } catch (const Error& failure) {
      error = FaultValue({.summary = failure.what()});
    } catch (const QueryJob::Enough&) {
      rows_left_out_ = true;
    }
    const std::string rest =
        ToJson(Value::MakeObject({{"rows_left_out", Value::Bool(rows_left_out_)},
                                  {"logs", Value::MakeArray(logs_)},
                                  {"logs_left_out", Value::Number(logs_left_out_)},
                                  {"notes", Texts(notes_)},
                                  {"trace", job.trace()},
                                  {"error", error},
                                  {"job", job.ToValue()}}));
    body_.Write("]," + rest.substr(1));
    body_.Close();
  }

 private:
  void AddRows(std::string lines) {
    size_t end = 0;
    const bool first = rows_ == 0;
    for (; end < lines.size() && rows_ < kMaxRows && row_bytes_ + end < kMaxRowBytes; ++rows_) {
      end = lines.find('\n', end);
      lines[end++] = ',';
    }
    row_bytes_ += end;
    if (end > 0) body_.Write((first ? "" : ",") + lines.substr(0, end - 1));
    if (end < lines.size()) throw QueryJob::Enough();
  }

  void AddLog(std::string_view text) {
    log_bytes_ += text.size();
    if (logs_.size() == kMaxLogs || log_bytes_ > kMaxLogBytes) {
      ++logs_left_out_;
      return;
    }
    const auto number = [](uint32_t n) { return n == 0 ? Value::Null() : Value::Number(n); };
    logs_.push_back(Value::MakeObject({{"text", Value::String(text)},
                                       {"stage", number(source_.first)},
                                       {"task", number(source_.second)}}));
  }

  BodyPipe& body_;
  uint64_t rows_ = 0;
  uint64_t row_bytes_ = 0;
  bool rows_left_out_ = false;
  std::pair<uint32_t, uint32_t> source_;
  Value::Array logs_;
  uint64_t log_bytes_ = 0;
  double logs_left_out_ = 0;
  std::vector<std::string> notes_;
};

}  // namespace

HttpResponse AnswerRun(Service& service, HttpRequest& request) {
  ReadFields(request);
  QuerySpec spec = QueryJob::SpecOf(service, request.fields);
  spec.script_name = "query.js";
  spec.trace = request.fields.IsOn("trace");
  if (!request.fields["user"].empty()) spec.user = request.fields["user"];
  return QueryJob::Answer(service, request, std::move(spec), "console", kJsonType,
                          [](QueryJob& job, BodyPipe& body) { ConsoleRun(body).Run(job); });
}

}  // namespace quern
