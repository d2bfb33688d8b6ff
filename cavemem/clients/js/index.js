"use strict"
const { execFile } = require("node:child_process")

// No shell is involved. Texts go through stdin, since any user can see a command line.
const run = (command, values, { cwd, ...flags } = {}, input = "") =>
  new Promise((resolve, reject) => {
    const program = process.env.CAVEMEM_BIN || "cavemem"
    const given = Object.entries(flags).filter(([, value]) => value)
    const options = given.map(([name, value]) => (value === true ? `--${name}` : `--${name}=${value}`))
    const argv = [command, ...options, "--", ...values.map(String)]
    const settings = { cwd, maxBuffer: Infinity, windowsHide: true }
    const child = execFile(program, argv, settings, (error, stdout, stderr) => {
      if (!error) return resolve(stdout)
      const missing = `Cannot run ${program}. Install cavemem, or set CAVEMEM_BIN.`
      const message = error.code === "ENOENT" ? missing : stderr.trim() || `${program} failed`
      reject(new Error(message.replace(/^Error: /, "")))
    })
    child.stdin.on("error", () => {}) // its exit status tells why it stopped reading
    child.stdin.end(input)
  }).then(JSON.parse)

exports.remember = (text, options) => run("remember", ["-"], options, text)
exports.recall = (query, limit = 5, options) => run("recall", ["-", limit], options, query)
exports.recover = (handle, options) => run("recover", [handle], options)
exports.forget = (id, options) => run("forget", [id], options)
