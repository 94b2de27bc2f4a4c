// Loads the snapshot that known_heap.rs wrote, and compares what memlab sees with the known graph.

import assert from "node:assert/strict";
import { getFullHeapFromFile } from "@memlab/heap-analysis";

const [A, B, C, D, E, QUOTE, V, X, Y] = [...'abcde"vxy'].map((tag) => `Part<'${tag}'>`);
const ARRAY = `[Gc<${E}>; 1]`;
const ENTRY = `WeakMapEntry<Gc<${V}>>`;
const MAP = "(WeakMaps outside the heap)";
// The size of the array, and of the entry: a header and a pointer.
const SMALL = 24;
const GARBAGE = "(uncollected garbage)";
const TOP = "";

const heap = await getFullHeapFromFile(process.argv[2]);
const ids = new Map();
heap.nodes.forEach((node) => void ids.set(node.name, node.id));
const withId = (name) => `${name} @${ids.get(name)}`;
const PAIR = `1 / part of key (${withId(E)}) -> value (${withId(ENTRY)}) pair in WeakMap (table @${ids.get(MAP)})`;

// By name: own size, retained size, dominator, and edges as [type, name, target].
const expected = {
  [TOP]: [0, 511_000 + 2 * SMALL, TOP, [
    ["element", null, GARBAGE],
    ["property", 'root "say "hi" \\n\n<b>é</b>"', A],
    ["property", "1 handle outside the heap", ARRAY],
    ["element", null, MAP],
  ]],
  [A]: [1_000, 47_000, TOP, [["property", "left", B], ["property", "right", C]]],
  [B]: [2_000, 34_000, A, [["property", "left", D], ["property", "right", QUOTE]]],
  [C]: [4_000, 4_000, A, [["property", "left", D], ["property", "right", E]]],
  [D]: [8_000, 8_000, A, [["property", "left", A]]],
  [E]: [16_000, 16_000, TOP, [["internal", PAIR, ENTRY]]],
  [QUOTE]: [32_000, 32_000, B, []],
  [ARRAY]: [SMALL, SMALL, TOP, [["element", null, E]]],
  [MAP]: [0, 0, TOP, [["internal", PAIR, ENTRY]]],
  [ENTRY]: [SMALL, 256_000 + SMALL, TOP, [["property", "value", V]]],
  [V]: [256_000, 256_000, ENTRY, []],
  [GARBAGE]: [0, 192_000, TOP, [["element", null, X], ["element", null, Y]]],
  [X]: [64_000, 64_000, GARBAGE, [["property", "left", Y]]],
  [Y]: [128_000, 128_000, GARBAGE, [["property", "left", X], ["weak", "right", QUOTE]]],
};

// Objects are written in no particular order, so an element's index is not compared.
const describe = (edge) =>
  [edge.type, edge.type === "element" ? null : edge.name_or_index, edge.toNode.name];

const seen = {};
heap.nodes.forEach((node) => {
  const edges = node.references.map(describe).sort();
  seen[node.name] = [node.self_size, node.retainedSize, node.dominatorNode?.name, edges];
});
const edgeLists = Object.values(expected).map(([, , , edges]) => edges.sort());

assert.deepEqual(seen, expected);
assert.equal(heap.nodes.length, edgeLists.length);
assert.equal(new Set(ids.values()).size, edgeLists.length);
assert.equal(heap.edges.length, edgeLists.flat().length);
console.log(`memlab agrees on ${heap.nodes.length} nodes and ${heap.edges.length} edges`);
