// Importing this, before all else, starts the test file again in a mount namespace of its own.
import { spawnSync } from "node:child_process";

const unshare = ["unshare", "--map-root-user", "--mount"];

/** For a test's options. Not every system lets users make namespaces. */
export const skip = !process.env.PRIVATE_MOUNTS && "needs user namespaces";

if (skip && spawnSync("env", [...unshare, "true"]).status === 0) {
  const again = [process.execPath, ...process.execArgv, process.argv[1]];
  process.execve("/usr/bin/env", ["env", ...unshare, ...again], { ...process.env, PRIVATE_MOUNTS: "1" });
}
