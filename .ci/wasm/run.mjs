// Runs the module that the argument names. plotters links wasm-bindgen, so the module has imports;
// each of them throws, so it has no clock and no other help from its host.
import { readFileSync } from "node:fs";

const module = await WebAssembly.compile(readFileSync(process.argv[2]));
const imports = {};
for (const { module: from, name } of WebAssembly.Module.imports(module)) {
  (imports[from] ??= {})[name] = () => {
    throw new Error(`the module called ${name}`);
  };
}
const instance = await WebAssembly.instantiate(module, imports);
const start = instance.exports.run();
const bytes = new Uint8Array(instance.exports.memory.buffer, start);
const said = new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
console.log(said);
process.exitCode = said === "ok" ? 0 : 1;
