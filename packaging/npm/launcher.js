#!/usr/bin/env node
// Runs the binary of the one platform package that npm chose to install.
"use strict";

const { spawn } = require("node:child_process");

/** @type {NodeJS.Signals[]} */
const FORWARDED = ["SIGINT", "SIGTERM", "SIGHUP"];

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(`error: ${message}`);
  // To an agent's client, exit 2 from a hook means "erase the user's prompt".
  process.exit(process.argv.includes("hook") ? 0 : 2);
}

/** @returns {string} */
function findBinary() {
  const name = `skillrules-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/skillrules${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(
      `the package ${name} is not installed\n` +
        " help: install without `--omit=optional`; where there is no such package, as on musl, build with `cargo install`",
    );
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
for (const signal of FORWARDED) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => fail(`skillrules cannot be started: ${error.message}`));
child.on("exit", (code, signal) => {
  process.exitCode = code ?? 2;
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
