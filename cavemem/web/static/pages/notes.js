// Saved notes and rules, and the page of a single record.
import { ask, button, report } from "../actions.js"
import { api } from "../api.js"
import { bodyOf } from "../conversation.js"
import { el, field, heading, statusBadge, taskLink } from "../dom.js"
import { paged, pagesOf } from "../lists.js"
import { href, refresh } from "../place.js"
import { WRITTEN, card, number } from "../records.js"

const TABS = [
  ["All", {}],
  ["Rules", { type: "rule" }],
  ["Decisions", { type: "decision" }],
  ["Questions", { type: "question" }],
  ["Preferences", { type: "preference,constraint" }],
  ["Project card", { type: "card" }],
  ["History", { history: "true" }],
]

export async function knowledge({ type, history }) {
  const tabs = TABS.map(([label, values]) => {
    const isCurrent = values.type === type && values.history === history
    return el("a", { href: href("knowledge", values), ariaCurrent: isCurrent ? "page" : null, key: `tab ${label}` }, label)
  })
  const load = pagesOf(history ? "/records" : "/notes", "records", { type: history ? [...WRITTEN, "card", "agent_note"].join() : type })
  const about = history
    ? "Everything that was saved, with what has been replaced or deprecated. Restore brings a note back."
    : "What you and your agents have saved for later sessions, and the rules that you gave."
  const adding = button("Add a note", () => add(WRITTEN.find((kind) => kind === type?.split(",")[0]) ?? "note"), "primary")
  adding.dataset.key = "add"
  const options = history ? { changed: refresh } : {}
  return [heading("Notes", about, adding), el("div.tabs", tabs), await paged(load, (one) => card(one, options), "Nothing of this kind is saved yet.")]
}

async function add(usual) {
  const text = el("textarea", { rows: 5, required: true, ariaLabel: "Text", placeholder: "What should later sessions know?" })
  const type = el("select", WRITTEN.map((kind) => el("option", { selected: kind === usual }, kind)))
  const topic = el("input", { placeholder: "optional", size: 12, title: "A note replaces the earlier one on its topic" })
  const everywhere = el("input", { type: "checkbox" })
  const reply = await ask({
    title: "Add a note or a rule",
    verb: "Save",
    content: [text, el("div.filters", field("Type", type), field("Topic", topic), field("In every project", everywhere))],
    act: () => api("/remember", {}, "POST", { text: text.value, type: type.value, topic: topic.value, scope: everywhere.checked ? "global" : "project" }),
  })
  if (!reply) return
  const replaced = (reply.supersedes ?? []).map((old) => `, in place of ${number(old)}`).join("")
  refresh()
  await report(`Saved as ${number(reply.id)}${replaced}.`, reply)
}

export async function record({ id }) {
  const { record: found, entry, versions, task } = await api(`/records/${encodeURIComponent(id)}`)
  const changed = (next) => (next === found.id ? refresh() : (location.hash = href("record", { id: next })))
  const others = versions.filter((version) => version.id !== found.id)
  const source = found.session_id && el("p", el("a", { href: href("session", { id: found.session_id, at: found.id }), key: "source" }, "Open its session"),
    found.ide && ` in ${found.ide}`, task && [`. It belongs to ${task.id}, `, taskLink(task), " ", statusBadge(task.status)])
  return [
    heading(`Record #${found.id}`),
    source,
    card(found, { body: bodyOf(entry), changed }),
    others.length && el("div", el("h2", "Other versions"), el("div.list", others.map((other) => card(other, { changed })))),
  ]
}
