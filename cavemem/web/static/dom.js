// What every page is made of. Stored text only ever becomes text nodes, never markup.
import { href } from "./place.js"

const UNITS = { day: 86_400_000, hour: 3_600_000, minute: 60_000 }
const RELATIVE = 7 * UNITS.day
const relative = new Intl.RelativeTimeFormat("en")

/** `el("a.card", { href }, "text", child)`. `key` names a node that can be found again after a reload. */
export function el(name, ...rest) {
  const [tag, ...classes] = name.split(".")
  const node = document.createElement(tag)
  node.classList.add(...classes)
  if (rest[0]?.constructor === Object) {
    const { key, ...properties } = rest.shift()
    if (key) node.dataset.key = key
    Object.assign(node, properties)
  }
  node.append(...rest.flat(Infinity).filter(Boolean))
  return node
}

export const byKey = (key) => key && document.querySelector(`[data-key="${CSS.escape(key)}"]`)

export function focusOn(node, options = { preventScroll: true }) {
  const controls = "a[href], button, summary, input, select, [tabindex]"
  const target = node.matches(controls) ? node : node.querySelector(controls)
  target?.focus(options)
}

export const words = (kind) => kind.replaceAll("_", " ")
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`
export const badge = (text, tone = "plain") => el(`span.badge.${tone}`, text)

/** One of our own messages, in which commands stand between backticks. */
export const message = (text) => text.split("`").map((part, n) => (n % 2 ? el("code", part) : part))
export const empty = (text) => el("p.empty", message(text))
export const heading = (title, about, ...actions) =>
  el("div.heading", el("div", el("h1", title), about && el("p", about)), el("div.actions", actions))
export const field = (label, control) => el("label", el("span", label), control)

export const exactly = (ts) => new Date(ts).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })
export const time = (ts) => el("time", { dateTime: ts }, exactly(ts))

export function ago(ts) {
  const age = Date.now() - Date.parse(ts)
  if (age < 0 || age > RELATIVE) return time(ts)
  const [unit, length] = Object.entries(UNITS).find(([, length]) => age >= length) ?? []
  const text = unit ? relative.format(-Math.floor(age / length), unit) : "just now"
  return el("time", { dateTime: ts, title: exactly(ts) }, text)
}

export const recordLink = (id, project) => el("a", { href: href("record", { id, project }) }, `#${id}`)
export const taskLink = ({ id, title }) => el("a", { href: href("task", { id }) }, title || "Untitled task")
export const quotations = (quotes = [], project) => quotes.map((quote) => el("blockquote", quote.text, " ", recordLink(quote.id, project)))
export const fileLink = (path) => el("a.path", { href: href("files", { path }), title: "This file's history" }, path)

const TONES = { unfinished: "warn", waiting: "accent", finished: "plain", closed: "plain" }
export const statusBadge = (status) => badge(status === "waiting" ? "waiting for you" : status, TONES[status])

/** A session's IDE and branch, and where it ran if that was not here. */
export const sourceBadges = (session) => [
  badge(session.ide),
  session.branch && badge(session.branch),
  session.machine && badge(`on ${session.machine}`, "accent"),
  session.author && badge(`shared by ${session.author}`, "accent"),
]

/** A form whose fields go into the page's address. */
export function filters(page, ...controls) {
  const form = el("form.filters", controls)
  for (const control of form.elements) control.dataset.key ??= `filter ${control.name}` // so that it keeps the focus
  form.onsubmit = (event) => {
    event.preventDefault()
    location.hash = href(page, Object.fromEntries(new FormData(form)))
  }
  return form
}
