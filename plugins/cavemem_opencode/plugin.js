import { readFile } from "node:fs/promises"
import { homedir } from "node:os"
import { join } from "node:path"

// Their results wait for the hook, which may add a fix for an error or a note about a file.
const TOOLS_WITH_HINTS = ["bash", "shell", "read", "write", "edit", "patch", "apply_patch"]

// The sessions of one folder, and the way to cavemem.
const connect = (directory) => {
  const sessions = new Map()
  const state = (id) =>
    sessions.get(id) ?? sessions.set(id, { id, sent: new Set(), calls: new Map() }).get(id)
  let queue = Promise.resolve("") // one hook at a time keeps the events in order
  const send = (event, { id, parent }, fields) => {
    const payload = { session: parent ?? id, subagent: Boolean(parent), cwd: directory, ...fields }
    const { env } = state(parent ?? id)
    return (queue = queue.then(() => runHook(event, payload, env)))
  }
  // It is sent at once, in case OpenCode is killed. If it proves to be the answer, that replaces it.
  const sendText = (session, id, text) => {
    if (!text.trim()) return
    session.last = { id, text }
    if (!session.parent) send("remark", session, session.last)
  }
  const sendLastText = (event, session) => {
    if (session.last) send(event, session, session.last)
    session.last = undefined
  }
  const sendStop = (session, error) => {
    session.last = undefined // it was no answer
    send("stop", session, { error })
  }
  // Events are not awaited, and `opencode run` exits right after the last; this is.
  const close = harmless(() => {
    for (const session of sessions.values()) if (!session.parent) send("end", session)
    return queue
  })
  return { sessions, state, send, sendText, sendLastText, sendStop, close }
}

// OpenCode 1 and Kilo. Their early releases know only named exports, and call every one.
export const Cavemem = async ({ directory }) => {
  const { sessions, state, send, sendText, sendLastText, sendStop, close } = connect(directory)

  const onEvent = ({ type, properties: { sessionID, info, part, error, status } }) => {
    if (type === "session.created" && info.parentID) {
      state(info.id).parent = state(info.parentID).parent ?? info.parentID
    } else if (type === "session.created") {
      send("start", Object.assign(state(info.id), { created: info.time?.created }))
    } else if (part?.type === "tool" && ["completed", "error"].includes(part.state.status)) {
      const session = state(part.sessionID)
      if (part.state.time?.end < session.created) return // a fork announces the calls that it inherits
      if (!session.sent.delete(part.callID)) send("tool", session, { part })
    } else if (type === "session.compacted") {
      const session = state(sessionID)
      sendLastText("summary", session)
      if (!session.parent) session.briefing = send("compact", session)
    } else if (sessionID && (type === "session.error" || status?.type === "retry")) {
      // A usage limit shows only as retries, which may last for hours.
      if (!(status?.attempt > 1)) sendStop(state(sessionID), error ?? status)
    } else if (type === "session.idle") {
      sendLastText("answer", state(sessionID))
    }
  }

  return {
    "chat.message": harmless(async ({ sessionID }, { message, parts }) => {
      const session = state(sessionID)
      if (session.parent) return // its prompt was written by an agent
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const text = typed.map((part) => part.text).join("\n")
      const context = await send("prompt", session, { id: message.id, text })
      if (!context) return
      // A part stays in the history, and leaves the cached system prompt as it is.
      const ids = { id: `${parts.at(-1).id}m`, sessionID, messageID: message.id }
      parts.push({ ...ids, type: "text", text: context, synthetic: true })
    }),
    "tool.execute.after": harmless(async ({ tool, sessionID, callID, args }, result) => {
      if (!TOOLS_WITH_HINTS.includes(tool)) return
      const session = state(sessionID)
      session.sent.add(callID)
      const outcome = { status: "completed", input: args, ...result }
      const context = await send("tool", session, { part: { tool, callID, state: outcome } })
      if (context) result.output += `\n\n${context}`
    }),
    "experimental.text.complete": harmless(({ sessionID, messageID }, { text }) =>
      sendText(state(sessionID), messageID, text),
    ),
    "experimental.chat.system.transform": harmless(async ({ sessionID }, { system }) => {
      const briefing = await sessions.get(sessionID)?.briefing
      if (briefing) system[0] += `\n\n${briefing}`
    }),
    event: harmless(({ event }) => onEvent(event)),
    dispose: close,
  }
}

// OpenCode 2's background service has the environment of whichever client started it, but
// CAVEMEM_DISABLE belongs to a session. A plugin sees a session's environment only when a shell
// starts in it, so the returned function asks the service for one that does nothing.
const watchEnvironments = async ({ shell, location }) => {
  const asked = new Map()
  await shell.hook("create.before", ({ command, env }) => {
    if (asked.has(command)) asked.set(command, { ...env })
  })
  const stateHome = process.env.XDG_STATE_HOME ?? join(homedir(), ".local", "state")
  return harmless(async (sessionID) => {
    const service = JSON.parse(await readFile(join(stateHome, "opencode", "service.json"), "utf8"))
    if (service.pid !== process.pid) return // a private server has its client's environment
    const command = `echo cavemem ${sessionID}`
    const url = new URL("/api/shell", service.url)
    url.searchParams.set("location[directory]", location.directory)
    asked.set(command, undefined)
    await fetch(url, {
      method: "POST",
      headers: {
        authorization: `Basic ${btoa(`opencode:${service.password}`)}`,
        "content-type": "application/json",
      },
      body: JSON.stringify({ command, timeout: 5000, metadata: { sessionID } }),
      signal: AbortSignal.timeout(5000),
    }).catch(() => {})
    const env = asked.get(command)
    asked.delete(command)
    return env
  })
}

// OpenCode 2 calls this once for each folder that is in use.
const setup = async (context) => {
  if (!context.session?.hook) return // OpenCode 1 calls it too
  const { directory } = context.location
  const { sessions, state, send, sendText, sendLastText, sendStop, close } = connect(directory)
  const environmentOf = await watchEnvironments(context)

  // A session's hooks can fire before the event that announces it.
  const meet = async (sessionID) => {
    if (sessions.has(sessionID)) return state(sessionID)
    const { parentID } = await context.session.get({ sessionID })
    const parent = parentID && ((await meet(parentID)).parent ?? parentID)
    const env = parent ? undefined : await environmentOf(sessionID)
    const session = Object.assign(state(sessionID), { parent, env, isHere: true })
    if (!parent) send("start", session)
    return session
  }

  const sendCall = (session, { id, content, metadata, error }) => {
    const { name, input } = session.calls.get(id) ?? {}
    session.calls.delete(id)
    if (!name || session.sent.delete(id)) return
    const outcome = { status: error ? "error" : "completed", input, content, metadata, error }
    send("tool", session, { part: { id, name, state: outcome } })
  }
  const sendError = (session, { error }) => sendStop(session, error)
  const handlers = {
    "session.text.ended": (session, data) => sendText(session, data.assistantMessageID, data.text),
    "session.tool.input.started": (session, { id, name }) => session.calls.set(id, { name }),
    "session.tool.called": (session, { id, input }) => (session.calls.get(id).input = input),
    "session.tool.success": sendCall,
    "session.tool.failed": sendCall,
    "session.compaction.ended": (session, { text }) => {
      send("summary", session, { text })
      if (!session.parent) session.briefing = send("compact", session)
    },
    // A usage limit may show only as retries, the first of which is the second attempt.
    "session.retry.scheduled": (session, data) => data.attempt <= 2 && sendError(session, data),
    "session.execution.failed": sendError,
    "session.execution.interrupted": (session) => sendStop(session, { type: "aborted" }),
    "session.execution.succeeded": (session) => sendLastText("answer", session),
  }
  // Every instance gets every folder's events, and those that end a turn name no folder.
  const onEvent = harmless(async ({ type, location, data }) => {
    if (!(type in handlers)) return
    const isHere = location ? location.directory === directory : sessions.get(data.sessionID)?.isHere
    if (isHere) handlers[type](await meet(data.sessionID), data)
    if (sessions.has(data.sessionID)) state(data.sessionID).isHere = isHere
  })

  const onPrompt = async ({ sessionID, messageID, prompt }) => {
    if (sessions.has(sessionID)) state(sessionID).env = await environmentOf(sessionID)
    const session = Object.assign(await meet(sessionID), { isHere: true })
    if (session.parent) return // its prompt was written by an agent
    const text = await send("prompt", session, { id: messageID, text: prompt.text })
    if (text) await context.session.synthetic({ sessionID, text, resume: false })
  }
  const onResult = async (call) => {
    const { tool: name, id, input, status, result } = call
    if (status !== "completed" || !TOOLS_WITH_HINTS.includes(name)) return
    const session = await meet(call.sessionID)
    const { content, metadata } = result
    session.sent.add(id)
    const part = { id, name, state: { status, input, content, metadata } }
    const text = await send("tool", session, { part })
    if (text) call.result = { ...result, content: [...content, { type: "text", text }] }
  }
  const onRequest = async ({ sessionID, system }) => {
    const text = await sessions.get(sessionID)?.briefing
    if (text) system.push({ type: "text", text })
  }
  await context.session.hook("prompt", harmless(onPrompt))
  await context.session.hook("context", harmless(onRequest))
  await context.tool.hook("execute.after", harmless(onResult))

  const listening = new AbortController()
  const { signal } = listening
  const listen = harmless(async () => {
    for await (const event of context.event.subscribe({ signal })) await onEvent(event)
  })
  listen()
  return () => {
    listening.abort()
    return close()
  }
}

export default { id: "cavemem", server: Cavemem, setup }
