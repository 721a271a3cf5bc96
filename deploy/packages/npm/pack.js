// node pack.js NAME VERSION OS-ARCH... packs the launcher, and each dist/OS-ARCH/bin/miao, into dist/npm.
// @ts-check
"use strict";

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const [name, version, ...platforms] = process.argv.slice(2);
const output = path.resolve("dist/npm");
const staging = path.join(output, "staging");

/**
 * @param {{name: string} & Record<string, unknown>} manifest
 * @param {Record<string, string>} files each file's source, by its path in the package
 * @returns {string} the package's folder
 */
function stage(manifest, files) {
  const folder = path.join(staging, manifest.name);
  for (const [to, from] of Object.entries(files)) {
    fs.cpSync(from, path.join(folder, to));
  }
  fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify({ ...manifest, version }, null, 2) + "\n");
  return folder;
}

fs.rmSync(output, { recursive: true, force: true });

/** @type {Record<string, string>} */
const optionalDependencies = {};
const folders = platforms.map((platform) => {
  const [os, cpu] = platform.replace("amd64", "x64").split("-");
  const own = `${name}-${os}-${cpu}`;
  optionalDependencies[own] = version;
  return stage(
    { name: own, description: `miao for ${os} on ${cpu}. Install ${name} instead.`, os: [os], cpu: [cpu], preferUnplugged: true },
    { "bin/miao": `dist/${platform}/bin/miao` },
  );
});
const launcher = stage(
  {
    name,
    description: "One dashboard for every coding agent you run, on every machine",
    bin: { miao: "miao.js" },
    engines: { node: ">=18" },
    optionalDependencies,
  },
  { "miao.js": path.join(__dirname, "miao.js"), "README.md": "README.md" },
);

execFileSync("npm", ["pack", "--offline", "--loglevel=warn", "--pack-destination", output, launcher, ...folders], { stdio: "inherit" });
fs.rmSync(staging, { recursive: true });
