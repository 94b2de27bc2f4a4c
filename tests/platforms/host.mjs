// Checks what docs/platforms.md says of wasm32-unknown-unknown: node host.mjs GUEST.wasm

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const module = new WebAssembly.Module(readFileSync(process.argv[2]));
const start = () => new WebAssembly.Instance(module).exports;

test("the module needs nothing from its host", () => {
  assert.deepEqual(WebAssembly.Module.imports(module), []);
});

test("cycles are collected automatically, in bounded memory", () => {
  const guest = start();
  guest.litter(300_000, false);
  assert.ok(guest.memory.buffer.byteLength < 4 << 20);
  guest.collect();
  assert.equal(guest.live_objects(), 0);
});

test("without a clock, each step does a bounded piece of work", () => {
  const guest = start();
  guest.collect_by_hand();
  guest.litter(4 * guest.pause_work(), false);
  for (let remains = true; remains; ) {
    const before = guest.objects_traced();
    remains = guest.step_for_an_hour();
    assert.ok(guest.objects_traced() - before <= guest.pause_work());
  }
  assert.equal(guest.live_objects(), 0);
});

test("each instance has a heap of its own", () => {
  const [first, second] = [start(), start()];
  first.litter(3, false);
  assert.deepEqual([second.collect(), first.collect()], [0, 3]);
});

test("after a trap in a collection, counts still free objects but no cycle is collected", () => {
  const guest = start();
  guest.litter(1, true);
  assert.throws(guest.collect, WebAssembly.RuntimeError);
  const stranded = guest.live_objects();
  guest.make_and_drop(false);
  guest.litter(3, false);
  assert.deepEqual([guest.collect(), guest.live_objects()], [0, stranded + 3]);
});

test("after a trap in a Drop outside any collection, cycles are still collected", () => {
  const guest = start();
  assert.throws(() => guest.make_and_drop(true), WebAssembly.RuntimeError);
  guest.litter(3, false);
  assert.equal(guest.collect(), 3);
});
