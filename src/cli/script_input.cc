#include "cli/script_input.h"

#include <array>

#include "base/datetime.h"
#include "base/json.h"
#include "cloud/any_file_system.h"
#include "formats/time_text.h"
#include "query/params.h"

namespace quern {
namespace {

// It is JSON if it can be, and otherwise a string. So is an id too long to be a number.
Value ParseParam(const std::string& text) {
  const bool digits = text.find_first_not_of("-0123456789") == std::string::npos;
  try {
    const Value parsed = ParseJson(text);
    return digits && ToJson(parsed) != text ? Value::String(text) : parsed;
  } catch (const Error&) {
    return Value::String(text);
  }
}

int64_t ParseInstant(const std::string& text) {
  const std::optional<ParsedTime> time = ParseTime(text, std::nullopt);
  if (time && time->form != ParsedTime::Form::kEitherWay) return time->milliseconds;
  throw Error(ErrorCode::kUsage, "'{}' is not a time such as 2024-03-01 or 2024-03-01T09:30:00Z",
              text);
}

std::string ReadScript(const std::string& path) {
  try {
    const std::unique_ptr<ByteStream> stream = AnyFileSystem().Open(path);
    std::string script;
    std::array<char, 16384> buffer;
    while (const size_t size = stream->Read(buffer.data(), buffer.size())) {
      script.append(buffer.data(), size);
    }
    return script.starts_with("\xEF\xBB\xBF") ? script.substr(3) : script;
  } catch (const Error& error) {
    throw Error(ErrorCode::kUsage, "{}", error.what());
  }
}

}  // namespace

void ScriptInput::Declare(Flags& flags) {
  flags.Text("SCRIPT", "", "A JavaScript file that defines main(), or - for standard input", path_);
  flags.Text("-e,--eval", "TEXT", "The script itself, instead of a file", text_);
  flags.Add({"--params", "JSON", "The script's `params` object",
             [this](const std::string& text) { params_ = ParseParams(text).fields(); }});
  flags.Pairs("--param", "NAME=VALUE", "One field of `params`, as JSON or plain text; repeatable",
              [this](std::string name, const std::string& value) {
                overrides_.emplace_back(std::move(name), ParseParam(value));
              });
  flags.Add({"--now", "TIME", "What Date.now() gives, such as 2024-03-01T09:30:00Z",
             [this](const std::string& text) { now_ = ParseInstant(text); }});
}

QuerySpec ScriptInput::Read() const {
  if (path_.has_value() == text_.has_value()) {
    throw Error(ErrorCode::kUsage, "give either a script file, or its text with -e");
  }
  // Of two fields with one name, JavaScript keeps the later.
  Value::Object params = params_;
  params.insert(params.end(), overrides_.begin(), overrides_.end());
  return {.script = text_ ? *text_ : ReadScript(*path_),
          .script_name = reads_standard_input() ? "<stdin>" : path_.value_or("<eval>"),
          .params = ToJson(Value::MakeObject(std::move(params))),
          .now = now_.value_or(CurrentTime()),
          .now_chosen = now_.has_value()};
}

}  // namespace quern
