// What the pages are made of. Stored text only ever becomes text nodes, never markup.
import { api, href } from "./api.js"

const PAGE_SIZE = 40
const FOLD = 500

/** `el("a.card", { href }, "text", child)` */
export function el(name, ...rest) {
  const [tag, ...classes] = name.split(".")
  const node = document.createElement(tag)
  node.classList.add(...classes)
  if (rest[0]?.constructor === Object) Object.assign(node, rest.shift())
  node.append(...rest.flat().filter((child) => child || child === 0))
  return node
}

export const words = (kind) => kind.replaceAll("_", " ")
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`
export const badge = (text, tone = "plain") => el(`span.badge.${tone}`, words(text))
export const empty = (text) => el("p.empty", text)
export const heading = (title, about) => el("div.heading", el("h1", title), about && el("p", about))
export const time = (ts) =>
  el("time", { dateTime: ts, title: ts }, new Date(ts).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }))

export function notify(text) {
  const notice = document.getElementById("notice")
  notice.textContent = text
  clearTimeout(notice.timer)
  notice.timer = setTimeout(() => (notice.textContent = ""), 6000)
}

/** Resolves to whether the person agreed. Escape and the focused button both decline. */
function ask(title, verb, ...content) {
  const close = (value) => () => dialog.close(value)
  const buttons = [
    el("button", { onclick: close(""), autofocus: content.at(-1).tagName !== "TEXTAREA" }, "Cancel"),
    el("button.primary", { onclick: close("yes") }, verb),
  ]
  const dialog = el("dialog", { ariaLabel: title }, el("h2", title), content, el("div.actions", buttons))
  document.body.append(dialog)
  dialog.showModal()
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove()
      resolve(dialog.returnValue === "yes")
    }
  })
}

/** A list that loads a page at a time. `load` takes `{ limit, offset }` and gives the items. */
export async function paged(load, render, nothing) {
  const list = el("div.list")
  const more = el("button.more", { onclick: () => next().catch((error) => notify(error.message)) }, "Show more")
  async function next() {
    more.disabled = true
    // The offset is what is shown, so nothing is skipped after a record has been forgotten.
    const items = await load({ limit: PAGE_SIZE + 1, offset: list.children.length }).finally(() => (more.disabled = false))
    list.append(...items.slice(0, PAGE_SIZE).map(render))
    more.hidden = items.length <= PAGE_SIZE
  }
  await next()
  return list.children.length ? el("div", list, more) : empty(nothing)
}

export function marks(record) {
  return [
    badge(record.kind, record.kind === "prompt" ? "accent" : "plain"),
    record.fields?.outcome === "failed" && badge("failed", "fail"),
    record.fields?.agent && badge("subagent"),
    record.author && badge(`by ${record.author}`, "accent"),
    record.status && badge(record.status, record.status === "resolved" ? "ok" : "warn"),
    record.stale && badge("stale", "warn"),
    record.superseded_by && badge(`superseded by #${record.superseded_by}`, "warn"),
  ]
}

function body(record, open) {
  const tag = record.kind === "tool_call" ? "pre" : "p.text"
  const start = record.content.split("\n", 8).join("\n").slice(0, FOLD)
  if (open || start.length >= record.content.trimEnd().length) return el(tag, record.content)
  const shown = el(tag, `${start}…`)
  const all = el("button.quiet", "Show all")
  all.onclick = () => {
    shown.textContent = record.content
    all.remove()
  }
  return el("div", shown, all)
}

/** A record, with what can be done to it. */
export function card(record, { open = false, queue = false } = {}) {
  const path = `/records/${record.id}`
  const leave = (text) => {
    ;(node.nextElementSibling?.querySelector("a") ?? document.querySelector("main")).focus()
    node.remove()
    notify(text)
  }
  async function forget() {
    const about = el("p", "It is erased from the store, its summaries and its index. This cannot be undone.")
    if (!(await ask(`Forget #${record.id}?`, "Forget", el("blockquote", record.content.slice(0, 240)), about))) return
    await api(path, {}, "DELETE")
    leave(`Forgot #${record.id}.`)
  }
  async function review(action) {
    const answer = el("textarea", { ariaLabel: "The answer", placeholder: "The answer", rows: 3 })
    if (action === "resolve" && !(await ask("Resolve this question", "Resolve", answer))) return
    const { status } = await api(`${path}/review`, {}, "POST", { action, resolution: answer.value })
    if (queue) return leave(`#${record.id} is ${status}.`)
    const fresh = card((await api(path)).record, { open })
    node.replaceWith(fresh)
    fresh.querySelector("a").focus()
  }
  const button = (label, act, tone = "quiet") =>
    el(`button.${tone}`, { onclick: () => act().catch((error) => notify(error.message)) }, label)
  const written = !["prompt", "tool_call", "answer", "remark", "stop", "summary"].includes(record.kind)
  const standing = written && !record.status && !record.superseded_by
  const actions = [
    ["pending", "deprecated"].includes(record.status) && button("Confirm", () => review("confirm"), "primary"),
    standing && record.kind === "question" && button("Resolve", () => review("resolve")),
    standing && record.kind !== "question" && button("Deprecate", () => review("deprecate")),
    button(record.status === "pending" ? "Reject" : "Forget", forget),
  ]
  const link = el("a", { href: href("record", { id: record.id }) }, `#${record.id}`)
  const meta = el("div.meta", marks(record), link, time(record.ts), el("div.actions", actions))
  const node = el(`article.card.${record.kind}`, meta, body(record, open))
  return node
}
