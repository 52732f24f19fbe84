// Runs the module that the argument names. It gets no imports, so it has no clock.
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), {});
console.log(`${instance.exports.run()} groups of jobs ran`);
