// Usage: judge.mjs ROWS DUMP PROOFS. Fails unless the dump is the library's own tree of the rows, and the proofs are its own.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { StandardMerkleTree } from "@openzeppelin/merkle-tree";

const [rows, dump, proofs] = process.argv.slice(2).map((path) => readFileSync(path, "utf8"));
const loaded = StandardMerkleTree.load(JSON.parse(dump));
const { leafEncoding, tree, values } = loaded.dump();
const own = StandardMerkleTree.of(JSON.parse(rows), leafEncoding);
const places = (entries) => entries.map((entry) => entry.treeIndex);
assert.deepEqual([tree, places(values)], [own.dump().tree, places(own.dump().values)]);

const lines = proofs.trim().split("\n");
for (const { index, types, value, proof } of lines.map((line) => JSON.parse(line))) {
    assert.deepEqual(proof, own.getProof(index));
    assert.ok(StandardMerkleTree.verify(own.root, types, value, proof));
}
console.log(`${lines.length} proofs under ${own.root}`);
