// quern.stream: a job of commands, as `quern stream` runs it. See stream/stream_job.h.

import type { Extension, Plan } from "./extension";
import { describe } from "./inspect";
import { isArray, isObject } from "./native";
import { Options } from "./options";

const OPTIONS = [
  ...["mapper", "combiner", "reducer", "partitions", "separator", "keyFields", "sortBy"],
  ...["partitionBy", "env", "split", "splitSize", "text"],
];

function streamJob(given: unknown, settings: unknown): Plan {
  const paths = isArray(given) ? given : [given];
  if (paths.length === 0 || paths.some((path) => typeof path !== "string")) {
    throw new TypeError(`quern.stream takes a path or a list of paths, not ${describe(given)}`);
  }
  const job: Options = new Options(settings, OPTIONS, "quern.stream");
  const env = job.get("env") ?? {};
  if (!isObject(env) || isArray(env)) job.fail("env", "an object");
  const options = {
    paths,
    mapper: job.text("mapper"),
    combiner: job.text("combiner"),
    reducer: job.text("reducer"),
    partitions: job.count("partitions", 1, 0, 100_000),
    separator: job.text("separator", "\t") || job.fail("separator", "some text"),
    keyFields: job.count("keyFields", 1, 1, 1_000_000),
    sortBy: job.text("sortBy"),
    partitionBy: job.text("partitionBy"),
    env: Object.entries(env).map(([name, value]) => `${name}=${String(value)}`),
    split: job.flag("split", true),
    splitSize: job.count("splitSize", 0, 0, 2 ** 60),
    // For the command alone: the result is the lines themselves, and not JSON.
    text: job.flag("text"),
  };
  if (options.partitions === 0 && options.combiner + options.reducer !== "") {
    job.fail("partitions", "at least 1 for a combiner or a reducer");
  }
  return {
    source: { kind: "extension", name: "stream", options },
    steps: [{ kind: "extension", name: "shuffle", options }],
  };
}

export const stream: Extension = { sources: { stream: streamJob } };
