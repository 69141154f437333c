#include "server/jql_endpoint.h"

#include <absl/strings/ascii.h>

#include "formats/result_writer.h"
#include "query/params.h"
#include "query/script_error.h"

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

QuerySpec SpecOf(const Fields& fields, const std::string& store) {
  if (absl::StripAsciiWhitespace(fields["script"]).empty()) {
    throw HttpError(400, "Missing required parameter: script");
  }
  QuerySpec spec = {.script = std::string(fields["script"]),
                    .script_name = "<anonymous>",
                    .now = CurrentTime(),
                    .store = store};
  if (!fields["params"].empty() && fields["params"] != "null") {
    ParseParams(fields["params"]);
    spec.params = fields["params"];
  }
  return spec;
}

ResultFormat FormatOf(const Fields& fields) {
  if (fields["format"] == "csv") return ResultFormat::kCsv;
  if (fields["format"] == "json" || fields["format"].empty()) return ResultFormat::kJson;
  throw HttpError(400, "format must be json or csv");
}

}  // namespace

HttpResponse AnswerJql(Service& service, HttpRequest& request) {
  ReadFields(request);
  QuerySpec spec = SpecOf(request.fields, service.options.store);
  spec.allowed_folders = service.options.allowed_folders;
  const ResultFormat format = FormatOf(request.fields);
  const bool json = format == ResultFormat::kJson;
  const bool envelope = json && request.fields["output_format"] == "json_envelope";
  const auto run = [=, &service](BodyPipe& body, const std::function<void()>& check) {
    const auto writer =
        MakeResultWriter(format, [&](std::string_view bytes) { body.Write(bytes); });
    Query query(service.pool, spec, service.options.limits,
                {.output = [&](std::string lines) { writer->Write(std::move(lines)); },
                 .progress = [&](const QueryProgress&) { check(); }});
    if (envelope) body.Write("{\"results\":");
    query.Run();
    writer->Finish();
    if (envelope) body.Write("}");
    body.Close();
  };
  try {
    return service.Read(request, json ? kJsonType : "text/csv; charset=utf-8", run);
  } catch (const ScriptError& error) {
    throw PreconditionFailed(error.fault());
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kScript) throw;
    throw PreconditionFailed({.summary = fmt::format("Error: {}", error.what())});
  }
}

}  // namespace quern
