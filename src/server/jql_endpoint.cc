#include "server/jql_endpoint.h"

#include "formats/result_writer.h"
#include "query/script_error.h"
#include "server/query_job.h"

namespace quern {
namespace {

// Clients take Mixpanel's text apart with regular expressions, so this keeps to its layout.
HttpError PreconditionFailed(const ScriptFault& fault) {
  const SourceExcerpt excerpt(fault);
  std::string text = fmt::format(
      "UserVisiblePreconditionFailedError: Uncaught exception {0}\n{1}\n{2}\n\nStack trace:\n{0}",
      fault.summary, excerpt.source, excerpt.caret);
  for (const std::string& frame : fault.stack) text += "\n    " + frame;
  if (fault.stack.empty() && fault.line != 0) {
    text += fmt::format("\n    at <anonymous>:{}:{}", fault.line, fault.column);
  }
  return {412, text + "\n"};
}

ResultFormat FormatOf(const Fields& fields) {
  if (fields["format"] == "csv") return ResultFormat::kCsv;
  if (fields["format"] == "json" || fields["format"].empty()) return ResultFormat::kJson;
  throw HttpError(400, "format must be json or csv");
}

}  // namespace

HttpResponse AnswerJql(Service& service, HttpRequest& request) {
  ReadFields(request);
  QuerySpec spec = QueryJob::SpecOf(service, request.fields);
  const ResultFormat format = FormatOf(request.fields);
  const bool json = format == ResultFormat::kJson;
  const bool envelope = json && request.fields["output_format"] == "json_envelope";
  const auto run = [=](QueryJob& job, BodyPipe& body) {
    const auto writer =
        MakeResultWriter(format, [&](std::string_view bytes) { body.Write(bytes); });
    if (envelope) body.Write("{\"results\":");
    job.Run({.output = [&](std::string lines) { writer->Write(std::move(lines)); }});
    writer->Finish();
    if (envelope) body.Write("}");
    body.Close();
  };
  try {
    return QueryJob::Answer(service, request, std::move(spec), "api",
                            json ? kJsonType : "text/csv; charset=utf-8", run);
  } catch (const ScriptError& error) {
    throw PreconditionFailed(error.fault());
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kScript) throw;
    throw PreconditionFailed({.summary = fmt::format("Error: {}", error.what())});
  }
}

}  // namespace quern
