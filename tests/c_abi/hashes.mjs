// Prints what the wasm build of tests/c_abi/hashes.rs reports.
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const start = instance.exports.hashes();
const memory = new Uint8Array(instance.exports.memory.buffer);
process.stdout.write(memory.slice(start, memory.indexOf(0, start)));
