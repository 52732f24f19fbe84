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
console.log(`${instance.exports.run()} groups of jobs ran`);
