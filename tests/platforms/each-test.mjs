// Cargo's runner for a test binary on wasm32-wasip1: node each-test.mjs BINARY [TEST FILTERS]
//
// There are no threads there, so each test gets a process of its own, and with it a new heap.

import { execFile } from "node:child_process";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";

// What a test has said if it stopped at something that this platform lacks.
const LACKS = [
  ["threads", /operation not supported on this platform/],
  ["unwinding", /the rest of this test needs unwinding/],
];

// Node 20 can crash if it collects garbage during a fast call into WASI.
const NODE_FLAGS = ["--no-warnings", "--no-turbo-fast-api-calls", "--experimental-wasi-unstable-preview1"];

const [binary, ...filters] = process.argv.slice(2);
const host = fileURLToPath(new URL("wasi.mjs", import.meta.url));

const run = (...args) =>
  new Promise((resolve) =>
    execFile(process.execPath, [...NODE_FLAGS, host, binary, ...args], (failure, stdout, stderr) =>
      resolve({ failure, text: stdout + stderr }),
    ),
  );

const listing = await run("--list", ...filters);
if (listing.failure) throw listing.failure;
const waiting = listing.text.matchAll(/^(.+): test$/gm);
const totals = { passed: 0, failed: 0, skipped: 0 };

async function work() {
  for (const [, name] of waiting) {
    const { failure, text } = await run("--exact", "--nocapture", name);
    const lack = LACKS.find(([, sign]) => sign.test(text))?.[0];
    if (!failure && text.includes(" 1 passed;")) {
      totals.passed += 1;
    } else if (!failure || lack) {
      totals.skipped += 1;
      console.log(`skipped ${name}: ${lack ? `it needs ${lack}` : "it is ignored"}`);
    } else {
      totals.failed += 1;
      console.log(`FAILED ${name}: ${failure.signal ?? `exit code ${failure.code}`}${text}`);
    }
  }
}

await Promise.all(Array.from({ length: availableParallelism() }, work));
console.log(`${totals.passed} passed, ${totals.failed} failed, ${totals.skipped} skipped`);
process.exitCode = totals.failed === 0 && totals.passed > 0 ? 0 : 1;
