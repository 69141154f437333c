#include "cli/import_transform.h"

#include <memory>

#include "base/datetime.h"
#include "base/display.h"
#include "cli/interrupt.h"
#include "query/query.h"
#include "query/worker_pool.h"

namespace quern {
namespace {

// It follows the user's text, so that their lines keep their numbers.
constexpr std::string_view kMain = R"js(
;function main() {
  if (typeof transform !== "function") throw new Error("define `function transform(record)`");
  return quern.from([0]).flatMap(() => params.records.map(function quernRecord(record) {
    try {
      const made = transform(record);
      if (made === undefined || made === null) return [];
      const records = typeof made === "object" && made[Symbol.iterator] ? [...made] : [made];
      for (const one of records) {
        if (typeof one !== "object" || one === null || Array.isArray(one) || one.then) {
          return `the transform must give objects, but gave ${JSON.stringify(one)}`;
        }
      }
      return JSON.parse(JSON.stringify(records));
    } catch (error) {
      const frames = String(error?.stack).split("\n").filter((line) => /^ +at /.test(line));
      const own = frames.slice(0, frames.findIndex((line) => line.includes("quernRecord")));
      return [`the transform threw ${error}`, ...own].join("\n");
    }
  }));
}
)js";

std::string ReadScript(const std::string& path) {
  if (!LocalFileSystem().Status(path)) throw Error(ErrorCode::kUsage, "there is no file {}", path);
  return std::string(LocalFileSystem().Map(path)->bytes()).append(kMain);
}

}  // namespace

RecordTransform LoadTransform(const std::string& path, uint64_t memory) {
  const QuerySpec common = {
      .script = ReadScript(path), .script_name = path, .now = CurrentTime(), .optimize = false};
  // Each of the import's threads runs queries of its own, on one worker.
  PoolOptions options = {.width = 1, .keep_warm = true};
  if (memory != 0) options.worker_memory = std::max<uint64_t>(memory / UsableCores(), 256 << 20);
  return [common, pool = std::make_shared<WorkerPool>(options)](const std::string& records) {
    QuerySpec spec = common;
    spec.params = R"({"records":)" + records + '}';
    std::string results;
    const QueryListener listener = {
        .output = [&](const std::string& lines) { results += lines; },
        .log = [](auto entry) { fmt::print(stderr, "{}\n", EscapeControls(entry, "\n\t")); },
        .progress = [](const QueryProgress&) { ThrowIfInterrupted(); }};
    Query(*pool, std::move(spec), {}, listener).Run();
    return results;
  };
}

}  // namespace quern
