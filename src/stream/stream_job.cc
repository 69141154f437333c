#include "stream/stream_job.h"

#include "base/error.h"

namespace quern {

StreamJob::StreamJob(const Value& options, const TaskEnvironment& environment)
    : mapper(options.Member("mapper").text()),
      combiner(options.Member("combiner").text()),
      reducer(options.Member("reducer").text()),
      fields{.separator = options.Member("separator").text(),
             .count = static_cast<uint32_t>(options.Member("keyFields").number()),
             .sort_by = ParseFieldRanges(options.Member("sortBy").text()),
             .partition_by = ParseFieldRanges(options.Member("partitionBy").text()),
             .partitions = static_cast<uint32_t>(options.Member("partitions").number())} {
  if (environment.allowed_folders) {
    throw Error(ErrorCode::kScript, "quern.stream runs commands, which a server does not allow");
  }
  const Value variables = options.Member("env");
  for (const Value& variable : variables.items()) variables_.push_back(variable.text());
}

std::vector<std::string> StreamJob::Variables(uint32_t task, bool map) const {
  std::vector<std::string> all = variables_;
  all.push_back(fmt::format("mapreduce_task_partition={}", task));
  all.push_back(fmt::format("mapreduce_task_ismap={}", map));
  all.push_back(fmt::format("mapreduce_job_reduces={}", fields.partitions));
  return all;
}

LineCommand StreamJob::Mapper(uint32_t task, const std::string& file) const {
  LineCommand command{mapper, "the mapper of " + file, Variables(task, /*map=*/true)};
  command.variables.push_back("mapreduce_map_input_file=" + file);
  command.variables.push_back("map_input_file=" + file);
  return command;
}

LineCommand StreamJob::Combiner(uint32_t task) const {
  return {combiner, fmt::format("the combiner of map task {}", task),
          Variables(task, /*map=*/true)};
}

LineCommand StreamJob::Reducer(uint32_t partition) const {
  return {reducer, fmt::format("the reducer of partition {}", partition),
          Variables(partition, /*map=*/false)};
}

ColumnBatch LineChunks::Pack(std::string_view lines) const {
  const auto text = std::make_shared<Extras>();
  text->values.push_back(Value::String(lines));
  ColumnBatch batch(1);
  batch.Set(shape_.column, {.codes = {kFirstEntry}, .extras = text});
  return batch;
}

std::string_view LineChunks::Unpack(ColumnBatch& batch) const {
  return batch.Column(shape_.column).extras->values[0].text();
}

}  // namespace quern
