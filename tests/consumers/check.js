// Loads the snapshot that known_heap.rs wrote, and compares what memlab sees with the known graph.

import assert from "node:assert/strict";
import { getFullHeapFromFile } from "@memlab/heap-analysis";

const [A, B, C, D, E, QUOTE, X, Y] = [...'abcde"xy'].map((tag) => `Part<'${tag}'>`);
const ARRAY = `[Gc<${E}>; 1]`;
const ARRAY_BYTES = 24;
const GARBAGE = "(uncollected garbage)";
const TOP = "";

// By name: own size, retained size, dominator, and edges as [type, name, target].
const expected = {
  [TOP]: [0, 255_000 + ARRAY_BYTES, TOP, [
    ["element", null, GARBAGE],
    ["property", 'root "say "hi" \\n\n<b>é</b>"', A],
    ["property", "1 handle outside the heap", ARRAY],
  ]],
  [A]: [1_000, 47_000, TOP, [["property", "left", B], ["property", "right", C]]],
  [B]: [2_000, 34_000, A, [["property", "left", D], ["property", "right", QUOTE]]],
  [C]: [4_000, 4_000, A, [["property", "left", D], ["property", "right", E]]],
  [D]: [8_000, 8_000, A, [["property", "left", A]]],
  [E]: [16_000, 16_000, TOP, []],
  [QUOTE]: [32_000, 32_000, B, []],
  [ARRAY]: [ARRAY_BYTES, ARRAY_BYTES, TOP, [["element", null, E]]],
  [GARBAGE]: [0, 192_000, TOP, [["element", null, X], ["element", null, Y]]],
  [X]: [64_000, 64_000, GARBAGE, [["property", "left", Y]]],
  [Y]: [128_000, 128_000, GARBAGE, [["property", "left", X], ["weak", "right", QUOTE]]],
};

// Objects are written in no particular order, so an element's index is not compared.
const describe = (edge) =>
  [edge.type, edge.type === "element" ? null : edge.name_or_index, edge.toNode.name];

const heap = await getFullHeapFromFile(process.argv[2]);
const [seen, ids] = [{}, new Set()];
heap.nodes.forEach((node) => {
  const edges = node.references.map(describe).sort();
  seen[node.name] = [node.self_size, node.retainedSize, node.dominatorNode?.name, edges];
  ids.add(node.id);
});
const edgeLists = Object.values(expected).map(([, , , edges]) => edges.sort());

assert.deepEqual(seen, expected);
assert.equal(heap.nodes.length, edgeLists.length);
assert.equal(ids.size, edgeLists.length);
assert.equal(heap.edges.length, edgeLists.flat().length);
console.log(`memlab agrees on ${heap.nodes.length} nodes and ${heap.edges.length} edges`);
