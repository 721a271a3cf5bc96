#!/usr/bin/env node
// Runs the miao that npm installed for this platform, and ends as it does.
// @ts-check
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");

/** @type {{name: string, optionalDependencies: Record<string, string>}} */
const manifest = require("./package.json");

/**
 * Node would open its debugger on SIGUSR1, and end on the rest.
 * @type {NodeJS.Signals[]}
 */
const passedOn = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2"];

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`miao: ${message}`);
  process.exit(1);
}

/** @returns {string} */
function findMiao() {
  const wanted = `${manifest.name}-${process.platform}-${process.arch}`;
  if (!(wanted in manifest.optionalDependencies)) {
    fail(`this machine is ${process.platform} on ${process.arch}, and miao runs on Linux and macOS, on x64 and arm64`);
  }
  try {
    return require.resolve(`${wanted}/bin/miao`);
  } catch {
    fail(`the package ${wanted} is missing; install ${manifest.name} again, without --omit=optional`);
  }
}

// A signal that comes between these two steps waits for the event loop, and so for the child.
for (const signal of passedOn) {
  process.on(signal, () => miao.kill(signal));
}
const miao = spawn(findMiao(), process.argv.slice(2), { stdio: "inherit" });

miao.on("error", (error) => fail(`${error.message}; install ${manifest.name} again`));
miao.on("exit", (code, signal) => {
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
  process.exit(signal ? 128 + constants.signals[signal] : code); // Node ignores some, such as SIGPIPE
});
