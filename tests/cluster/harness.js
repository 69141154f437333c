// Runs the built program with the Spark and the S3 that tests/cluster/run provides.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { newFolder, start as startProgram } from "../e2e/harness.js";

export const ROOT = path.join(import.meta.dirname, "../..");
export const MASTER = process.env.QUERN_MASTER;

const ENVIRONMENT = {
  JAVA_HOME: path.join(ROOT, ".env/spark/lib/jvm"),
  SPARK_HOME: path.join(ROOT, ".env/spark/lib/python3.13/site-packages/pyspark"),
  SPARK_LOCAL_IP: "127.0.0.1",
  SPARK_LOCAL_HOSTNAME: "127.0.0.1",
  // These jobs are too short for Java's optimising compiler to pay.
  JAVA_TOOL_OPTIONS: "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
  ...process.env,
};

export const start = (args, { env, ...options } = {}) =>
  startProgram(args, { ...options, env: { ...ENVIRONMENT, ...env } });

/** The flags for a job on `master`. */
export const on = (master, ...settings) => [
  "--cluster",
  master,
  ...[
    "spark.ui.enabled=false",
    `spark.executor.extraJavaOptions=${ENVIRONMENT.JAVA_TOOL_OPTIONS}`,
    ...settings,
  ].flatMap((setting) => ["--conf", setting]),
];

export async function succeed(args, options) {
  const ended = await start(args, options).done;
  assert.equal(ended.status, 0, ended.stderr);
  return ended;
}

/** A request by curl, as a client that shares no code with Quern. */
export function s3(key, ...flags) {
  const { AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_ENDPOINT_URL, AWS_REGION } = process.env;
  const user = `user = "${AWS_ACCESS_KEY_ID}:${AWS_SECRET_ACCESS_KEY}"`;
  const signing = ["--aws-sigv4", `aws:amz:${AWS_REGION}:s3`, "--config", "-"];
  const url = `${AWS_ENDPOINT_URL}/quern/${key}`;
  const options = { input: user, encoding: "utf8", maxBuffer: 1 << 28 };
  return execFileSync("curl", ["-sSf", ...signing, ...flags, url], options);
}

export const keysBelow = (prefix) =>
  [...s3(`?list-type=2&prefix=${encodeURIComponent(prefix)}`).matchAll(/<Key>(.*?)<\/Key>/g)].map(
    (match) => match[1].slice(prefix.length),
  );

/** Copies a file, or the files of a folder, to s3://quern/KEY, and returns that URL. */
export function upload(local, key) {
  if (!fs.statSync(local).isDirectory()) s3(key, "--upload-file", local);
  else for (const name of fs.readdirSync(local)) upload(path.join(local, name), `${key}/${name}`);
  return `s3://quern/${key}`;
}

/** A file in which line i is `line(i)`. */
export function writeLines(name, count, line) {
  const file = path.join(newFolder(), name);
  fs.writeFileSync(file, Array.from({ length: count }, (_, i) => line(i) + "\n").join(""));
  return file;
}

/** The pid, parent and command line of each live process. */
export function processes() {
  return fs.readdirSync("/proc").flatMap((pid) => {
    try {
      const [state, parent] = fs
        .readFileSync(`/proc/${pid}/stat`, "utf8")
        .split(") ")[1]
        .split(" ");
      const command = fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ");
      return state === "Z" || !Number(pid) ? [] : [{ pid: +pid, parent: +parent, command }];
    } catch {
      return [];
    }
  });
}

export const nativeWorkers = () => processes().filter(({ command }) => / batches $/.test(command));
