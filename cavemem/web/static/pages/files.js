// A file's history: the sessions that changed it, and their edits.
import { api } from "../api.js"
import { bodyOf } from "../conversation.js"
import { badge, counted, el, empty, fileLink, filters, heading, time } from "../dom.js"
import { paged, pagesOf } from "../lists.js"
import { href, kept } from "../place.js"

const SHOWN_EDITS = 20
const NAMED_FILES = 3
const SUGGESTED = 24

export async function files({ path = "" }) {
  const form = filters("files",
    el("input.query", { name: "path", type: "search", value: path, ariaLabel: "File", placeholder: "A path, a file's name, or a folder" }),
    el("button.primary", { key: "history" }, "Show"))
  const loading = []
  const nothing = "No session of this project has edited it. What a script or a formatter writes is not seen."
  const list = path ? await paged(pagesOf("/blame", "sessions", { path }), (one) => change(one, loading), nothing) : await suggestions()
  await Promise.all(loading) // the page must have its full height before the reader's place is restored
  return [heading("Files", "Which sessions changed a file, and what they had been asked."), form, list]
}

async function suggestions() {
  const { tasks } = await api("/tasks")
  const paths = [...new Set(tasks.flatMap(({ task }) => task.files))].slice(0, SUGGESTED)
  if (!paths.length) return empty("Type a file's name. In a task or a session, each file's name leads here too.")
  return el("div", el("h2", "Changed by the open tasks"), el("div.card.columns", paths.toSorted().map(fileLink)))
}

function change(found, loading) {
  const title = el("a", { href: href("session", { id: found.id, at: found.records[0] }) }, found.title || "Untitled session")
  const isRepeat = found.asked.startsWith(found.title.replace(/…$/, ""))
  const shown = found.records.slice(0, SHOWN_EDITS)
  const label = shown.length < found.records.length ? `The last ${shown.length} of ${found.records.length} edits` : counted(shown.length, "edit")
  const key = `edits ${found.records.at(-1)}`
  const edits = el("details.plain-fold", { key }, el("summary", label))
  async function fill() {
    const replies = Promise.all(shown.map((id) => api(`/records/${id}`)))
    edits.append(...(await replies.then((all) => all.map(({ entry }) => bodyOf(entry)), (error) => [empty(error.message)])))
  }
  if (new Map(kept().folds).get(key)) loading.push(fill())
  else edits.addEventListener("toggle", fill, { once: true })
  return el("article.card", { key: `change ${found.records.at(-1)}` },
    el("div.meta", badge(found.ide), time(found.ts), found.files.slice(0, NAMED_FILES).map(fileLink),
      found.files.length > NAMED_FILES && `and ${found.files.length - NAMED_FILES} more`),
    el("p.text.name", title),
    found.asked && !isRepeat && el("p.text", el("small", "Then asked: "), found.asked), edits)
}
