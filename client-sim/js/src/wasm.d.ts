/** The core's WebAssembly, in base64. The package's build writes wasm.js. */
declare const base64: string;
export default base64;
