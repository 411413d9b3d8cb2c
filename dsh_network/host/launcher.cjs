// Runs dsh-network for a host that can start only Node scripts: node launcher.cjs server
"use strict";
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

// The command that was installed with this file, else the one on PATH.
function command() {
  if (process.env.DSH_NETWORK_PYTHON) return [process.env.DSH_NETWORK_PYTHON, "-P", "-m", "dsh_network"];
  const packages = path.resolve(__dirname, "..", "..");
  const isWindows = process.platform === "win32";
  const script = isWindows ? "Scripts/dsh-network.exe" : "bin/dsh-network";
  const isInstalled = /(site|dist)-packages$/.test(packages);
  const prefixes = !isInstalled ? [".venv"] : isWindows ? ["../..", ".."] : ["../../.."];
  return [prefixes.map((prefix) => path.join(packages, prefix, script)).find(fs.existsSync) ?? "dsh-network"];
}

const [program, ...leading] = command();
const args = process.argv.slice(2);
// A server ends when its input closes. Through a pipe of our own, that also happens if this process is killed.
const isServer = args.includes("server");
const stdio = [isServer ? "pipe" : "inherit", "inherit", "inherit"];
const child = spawn(program, [...leading, ...args], { stdio, windowsHide: true });

const input = fs.fstatSync(0);
if (isServer && (input.isFIFO() || input.isSocket())) {
  const close = () => child.stdin.destroy();
  process.stdin.on("end", close).on("error", close).resume();
}
for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => child.kill(signal));
child.on("exit", (code) => process.exit(code ?? 1));
child.on("error", (error) => {
  console.error(`cannot start ${program} (${error.code}); set DSH_NETWORK_PYTHON to the Python that has dsh-network`);
  process.exit(2);
});
