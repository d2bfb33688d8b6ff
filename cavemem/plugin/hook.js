import { spawn } from "node:child_process"

const [[program, ...before], flags] = ["@COMMAND@"]

// Resolves to the context for the model. It never rejects, even if cavemem is gone.
const runHook = (event, payload, env = process.env) =>
  new Promise((resolve) => {
    const child = spawn(program, [...before, event, ...flags], {
      env,
      stdio: ["pipe", "pipe", "ignore"],
      timeout: 10000,
      windowsHide: true,
      // An IDE may end its process group as it exits. On Windows, this would open a console.
      detached: process.platform !== "win32",
    })
    const chunks = []
    child.stdout.on("data", (chunk) => chunks.push(chunk))
    child.on("error", () => resolve(""))
    child.on("close", (status) => resolve(status === 0 ? Buffer.concat(chunks).toString() : ""))
    child.stdin.on("error", () => {})
    child.stdin.end(JSON.stringify(payload))
  }).catch(() => "")

// A throw from a handler could cost the user their prompt, or a tool's result.
const harmless = (handler) => async (...given) => {
  try {
    return await handler(...given)
  } catch {}
}
