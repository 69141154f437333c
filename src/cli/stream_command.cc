#include <optional>

#include "base/json.h"
#include "cli/command.h"
#include "cli/job_runner.h"
#include "cli/spooled_inputs.h"

namespace quern {
namespace {

constexpr std::string_view kScript =
    "function main() { return quern.stream(params.paths, params.options); }";

Flag FieldsFlag(std::string names, std::string help, std::string& target) {
  const auto add = [&target](const std::string& text) {
    target += (target.empty() ? "" : " ") + text;
  };
  return {std::move(names), "FIELDS", std::move(help), add, /*repeatable=*/true};
}

class StreamCommand : public Command {
  void Declare(Flags& flags) override {
    flags.List("PATH", "", "Files, folders or globs of lines, or - for standard input", paths_)
        .required = true;
    flags.Text("--mapper", "CMD", "Gets the input's lines, and writes KEY<tab>VALUE", mapper_);
    flags.Text("--combiner", "CMD", "Shortens the sorted output of each map task", combiner_);
    flags.Text("--reducer", "CMD", "Gets a partition's lines, sorted by key", reducer_);
    flags.Count("--partitions", "Reducers and part files; 0 only maps (default: 1)", partitions_, 0,
                100'000);
    flags.Add({"--separator", "TEXT", "Between fields (default: a tab)", [this](const auto& text) {
                 if (text.empty()) throw Error(ErrorCode::kUsage, "it cannot be empty");
                 separator_ = text == "\\t" ? "\t" : text;
               }});
    flags.Count("--key-fields", "How many fields make the key (default: 1)", key_fields_, 1,
                1'000'000);
    flags.Add(FieldsFlag("--sort-by", "Order by these, as in '-k1,1 -k2,2nr'", sort_by_));
    flags.Add(FieldsFlag("--partition-by", "Partition by these, not the whole key", partition_by_));
    flags.Pairs("--env", "NAME=VALUE", "A variable for the commands; repeatable",
                [this](std::string name, const std::string& value) {
                  variables_.emplace_back(std::move(name), Value::String(value));
                });
    flags.Size("--split-size", "About how much input a map task gets", split_size_);
    flags.Switch("--no-split", "Give each file to one mapper, whole", no_split_);
    runner_.Declare(flags);
  }

  void Run() override {
    if (reducer_ == "NONE") {
      reducer_.clear();
      partitions_ = 0;
    }
    if (partitions_ == 0 && !(combiner_ + reducer_).empty()) {
      throw Error(ErrorCode::kUsage, "a job that only maps cannot have a combiner or a reducer");
    }
    std::optional<SpooledInputs> inputs;
    runner_.Run([&] {
      return QuerySpec{.script = std::string(kScript),
                       .script_name = "<stream>",
                       .params = Params(inputs.emplace(paths_).paths())};
    });
  }

  std::string Params(const std::vector<std::string>& paths) {
    Value::Array names;
    for (const std::string& path : paths) names.push_back(Value::String(path));
    const Value options =
        Value::MakeObject({{"mapper", Value::String(mapper_)},
                           {"combiner", Value::String(combiner_)},
                           {"reducer", Value::String(reducer_)},
                           {"partitions", Value::Number(partitions_)},
                           {"separator", Value::String(separator_)},
                           {"keyFields", Value::Number(key_fields_)},
                           {"sortBy", Value::String(sort_by_)},
                           {"partitionBy", Value::String(partition_by_)},
                           {"env", Value::MakeObject(variables_)},
                           {"split", Value::Bool(!no_split_)},
                           {"splitSize", Value::Number(static_cast<double>(split_size_))},
                           {"text", Value::Bool(!runner_.output().wants_elements())}});
    std::string json =
        ToJson(Value::MakeObject({{"paths", Value::MakeArray(names)}, {"options", options}}));
    try {
      ParseJson(json);
    } catch (const Error&) {
      throw Error(ErrorCode::kUsage, "arguments must be UTF-8; write other bytes as escapes");
    }
    return json;
  }

  std::vector<std::string> paths_;
  std::string mapper_;
  std::string combiner_;
  std::string reducer_;
  uint32_t partitions_ = 1;
  std::string separator_ = "\t";
  uint32_t key_fields_ = 1;
  std::string sort_by_;
  std::string partition_by_;
  Value::Object variables_;
  uint64_t split_size_ = 0;
  bool no_split_ = false;
  JobRunner runner_{OutputSink::Content::kText};
};

const bool kAdded = AddCommand<StreamCommand>("stream", "Run commands as mappers and reducers");

}  // namespace
}  // namespace quern
