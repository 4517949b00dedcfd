// Runs the WebAssembly trace processor of Perfetto's UI, which is made for a web worker, with its RPC
// on standard input and output.
//
// usage: node trace_processor.js FOLDER
const fs = require("fs");

const folder = process.argv[2];
const port = { postMessage: (bytes) => process.stdout.write(bytes) };

globalThis.self = globalThis;
globalThis.location = { href: "" };
globalThis.importScripts = () => {};
globalThis.XMLHttpRequest = class {
	open() {}
	send() {
		this.response = fs.readFileSync(`${folder}/trace_processor.wasm`);
	}
};
console.log = console.error;
require("vm").runInThisContext(fs.readFileSync(`${folder}/engine_bundle.js`, "utf8"));

// With nothing left to do, it has started up.
process.once("beforeExit", () => {
	self.onmessage({ data: port });
	process.stdin.on("data", (data) => port.onmessage({ data }));
});
