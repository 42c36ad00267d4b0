// Compiles each WGSL file that is named with Tint, as a browser would, and prints what is wrong with it.
// The exit status only says whether Tint could be run.

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { create } from "webgpu";

// Dawn's null backend validates, and needs no GPU.
const gpu = create(["backend=null"]);
const adapter = await gpu.requestAdapter();
if (adapter === null) {
    throw new Error("Dawn has no null adapter");
}
// A kernel gets subgroups only if its source enables them. The limits are the least that WebGPU allows.
const device = await adapter.requestDevice({ requiredFeatures: ["subgroups"] });

/**
 * @param {string} code
 * @returns {Promise<GPUError | null>} the first error in compiling `code` and making its pipeline
 */
function firstError(code) {
    device.pushErrorScope("validation");
    device.createComputePipeline({ layout: "auto", compute: { module: device.createShaderModule({ code }) } });
    return device.popErrorScope();
}

for (const path of process.argv.slice(2)) {
    const error = await firstError(readFileSync(path, "utf8"));
    if (error !== null) {
        console.log(`${basename(path)}: ${error.message}`);
    }
}
device.destroy();
