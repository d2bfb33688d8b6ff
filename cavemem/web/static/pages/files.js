// A file's history: the sessions that changed it, and their edits.
import { api } from "../api.js"
import { bodyOf } from "../conversation.js"
import { badge, counted, el, empty, fileLink, filters, heading, time } from "../dom.js"
import { paged } from "../lists.js"
import { href } from "../place.js"

const SHOWN_EDITS = 20
const SUGGESTED = 24

export async function files({ path = "" }) {
  const form = filters("files",
    el("input.query", { name: "path", type: "search", value: path, ariaLabel: "File", placeholder: "A path, a file's name, or a folder" }),
    el("button.primary", { key: "history" }, "Show"))
  const load = async (page) => (await api("/blame", { path, ...page })).sessions
  const list = path
    ? await paged(load, change, "No session of this project has edited it. What a script or a formatter writes is not seen.")
    : await suggestions()
  return [heading("Files", "Which sessions changed a file, and what they had been asked."), form, list]
}

async function suggestions() {
  const { tasks } = await api("/tasks")
  const paths = [...new Set(tasks.flatMap(({ task }) => task.files))].slice(0, SUGGESTED)
  if (!paths.length) return empty("Type a file's name. In a task or a session, each file's name leads here too.")
  return el("div", el("h2", "Changed by the open tasks"), el("div.card.columns", paths.toSorted().map(fileLink)))
}

function change(found) {
  const title = el("a", { href: href("session", { id: found.id, at: found.records[0] }) }, found.title || "Untitled session")
  const isRepeat = found.asked.startsWith(found.title.replace(/…$/, ""))
  const shown = found.records.slice(0, SHOWN_EDITS)
  const label = shown.length < found.records.length ? `The last ${shown.length} of ${found.records.length} edits` : counted(shown.length, "edit")
  const edits = el("details.plain-fold", { key: `edits ${found.records.at(-1)}` }, el("summary", label))
  edits.addEventListener("toggle", async () => {
    const loading = Promise.all(shown.map((id) => api(`/records/${id}`)))
    edits.append(...(await loading.then((all) => all.map(({ entry }) => bodyOf(entry)), (error) => [empty(error.message)])))
  }, { once: true })
  return el("article.card", { key: `change ${found.records.at(-1)}` },
    el("div.meta", badge(found.ide), time(found.ts)), el("p.text.name", title),
    found.asked && !isRepeat && el("p.text", el("small", "Then asked: "), found.asked), edits)
}
