// Prints what a wasm module reports, such as that of tests/c_abi/hashes.rs.
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const start = instance.exports.report();
const memory = new Uint8Array(instance.exports.memory.buffer);
process.stdout.write(memory.slice(start, memory.indexOf(0, start)));
