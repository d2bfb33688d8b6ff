// A record as a card, with what can be done to it.
import { ask, button, report } from "./actions.js"
import { api } from "./api.js"
import { badge, byKey, counted, el, field, focusOn, message, quotations, recordLink, time, words } from "./dom.js"
import { href } from "./place.js"
import { folded } from "./text.js"

export const CAPTURED = ["prompt", "answer", "remark", "tool_call", "stop", "summary", "notice", "hidden"]
export const WRITTEN = ["note", "rule", "decision", "preference", "constraint", "question",
  "discovery", "entity", "fact", "procedure", "pattern", "bugfix", "feature", "refactor", "change"]
const QUOTED = 240

export const number = (handle) => handle.replace("mem_", "#")

export function marks(record) {
  const status = record.superseded_by ? `replaced by #${record.superseded_by}` : record.status
  return [
    badge(words(record.kind), ["prompt", "rule"].includes(record.kind) ? "accent" : "plain"),
    record.fields?.outcome === "failed" && badge("failed", "fail"),
    record.fields?.agent && badge("subagent"),
    record.author && badge(`by ${record.author}`, "accent"),
    record.everywhere && badge("in every project", "accent"),
    status && badge(status, status === "resolved" ? "ok" : "warn"),
    record.stale && badge("its file has changed", "warn"),
  ]
}

/** What is left of a card. It keeps the height, so that the next card does not slide under the pointer. */
export function leave(node, text) {
  const rest = el("div.card.gone", { tabIndex: -1 }, text)
  rest.style.height = `${Math.min(node.offsetHeight, innerHeight)}px`
  node.replaceWith(rest)
  rest.focus({ preventScroll: true })
}

/** Resolves to the reply, or to nothing if the person declines. */
export const askToForget = (record, verb = "Forget", act = () => erase(record), choice = null) =>
  ask({
    title: `${verb} #${record.id}?`,
    verb,
    tone: "danger",
    content: [
      el("blockquote", record.content.slice(0, QUOTED)),
      el("p", "It is erased from the store, its summaries and its index. This cannot be undone."),
      choice,
    ],
    act,
  })

const erase = (record, values) => api(`/records/${record.id}`, values, "DELETE")

/** `body` takes the place of the plain text. `changed` is told the id of a new version. `earlier` is what it replaced. */
export function card(record, { body, changed, earlier } = {}) {
  const path = `/records/${record.id}`

  async function show(reply, text) {
    const id = Number(reply.id.replace("mem_", ""))
    if (changed) {
      changed(id)
    } else {
      const { record: now, versions } = await api(`/records/${id}`)
      const fresh = card(now, { earlier: versions.find((version) => version.superseded_by === id) })
      node.replaceWith(fresh)
      focusOn(fresh)
    }
    await report(text, reply)
  }

  const answered = record.fields?.resolution
  const wording = answered ? record.content.slice(0, record.content.lastIndexOf(`\nResolution: ${answered}`)) : record.content

  async function edit() {
    const text = el("textarea", { value: wording, rows: answered ? 4 : 7, required: true, ariaLabel: "Text" })
    const answer = record.status === "resolved" && el("textarea", { value: answered ?? "", rows: 3 })
    const resolution = () => (answer && answer.value !== (answered ?? "") ? answer.value : undefined)
    const reply = await ask({
      title: `Edit #${record.id}`,
      verb: "Save",
      content: [text, answer && field("The answer", answer), el("p.hint", "The old text is kept as history, and no session is told of it.")],
      act: () => api(`${path}/edit`, {}, "POST", { text: text.value, resolution: resolution() }),
    })
    if (reply) await show(reply, reply.supersedes ? `Saved as ${number(reply.id)}.` : "Nothing was changed.")
  }

  async function reopen() {
    const reply = await api(`${path}/edit`, {}, "POST", { text: wording, resolution: "" })
    await show(reply, `It is open again, as ${number(reply.id)}.`)
  }

  async function resolve() {
    const answer = el("textarea", { ariaLabel: "The answer", placeholder: "The answer", rows: 3 })
    const act = () => api(`${path}/review`, {}, "POST", { action: "resolve", resolution: answer.value })
    const reply = await ask({ title: "Resolve this question", verb: "Resolve", content: answer, act })
    if (reply) await show(reply, `#${record.id} is resolved.`)
  }

  async function deprecate() {
    const reply = await api(`${path}/review`, {}, "POST", { action: "deprecate" })
    await show(reply, `#${record.id} is deprecated.`)
  }

  async function restore(wanted) {
    const reply = await api(`/records/${wanted.id}/restore`, {}, "POST", {})
    await show(reply, `It applies again, as ${number(reply.id)}.`)
  }

  async function forget() {
    const others = (await api(path)).versions.filter((version) => version.id !== record.id)
    const all = el("input", { type: "checkbox" })
    const choice = others.length && el("div.filters", field(`Also its ${counted(others.length, "other version")}`, all))
    const reply = await askToForget(record, "Forget", () => erase(record, { with_versions: all.checked }), choice)
    if (!reply) return
    leave(node, `#${record.id} is forgotten.`)
    for (const other of all.checked ? others : []) byKey(`record ${other.id}`)?.remove()
    await report(`Forgot #${record.id}.`, reply)
  }

  const isWritten = !CAPTURED.includes(record.kind)
  const isLatest = isWritten && !record.superseded_by
  const applies = isLatest && !record.status
  const actions = [
    record.status === "pending" && el("a", { href: href("review") }, "Review it"),
    isWritten && (record.superseded_by || record.status === "deprecated") && button("Restore", () => restore(record)),
    isLatest && record.status !== "deprecated" && WRITTEN.includes(record.kind) && button("Edit", edit),
    applies && record.kind === "question" && button("Resolve", resolve),
    isLatest && record.status === "resolved" && button("Reopen", reopen),
    applies && record.kind !== "question" && button("Deprecate", deprecate),
    button("Forget", forget),
  ]
  const topic = record.topic && el("span", `topic: ${record.topic}`)
  const seen = record.sessions && el("span", `seen in ${counted(record.sessions, "session")}`)
  const meta = el("div.meta", marks(record), recordLink(record.id), time(record.ts), topic, seen, el("div.actions", actions))
  const text = body ?? folded(el("p.text", record.kind === "card" ? message(record.content) : record.content), record.content, record.id)
  const comeback = earlier && record.status === "deprecated" && el("div.callout",
    el("p", "It had replaced ", recordLink(earlier.id), ". Now neither applies. ", button("Bring the old one back", () => restore(earlier))),
    el("blockquote", earlier.content.slice(0, QUOTED)))
  const node = el("article.card", { key: `record ${record.id}` }, meta, text, quotations(record.quotes), comeback)
  node.classList.toggle("past", isWritten && !(isLatest && record.status !== "deprecated"))
  return node
}
