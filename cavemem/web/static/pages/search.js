import { api } from "../api.js"
import { badge, el, field, filters, heading, statusBadge, time, words } from "../dom.js"
import { paged, slicesOf } from "../lists.js"
import { href, midnight } from "../place.js"
import { CAPTURED, WRITTEN, marks } from "../records.js"
import { taskCard } from "../tasks.js"

const MOST_HITS = 1000
const SHORTEST_MARKED = 3 // characters

export async function search({ query = "", type = "", since = "", before = "", all_projects = "" }) {
  const options = ["", ...CAPTURED, ...WRITTEN].map((kind) => el("option", { value: kind, selected: kind === type }, words(kind) || "any"))
  const form = filters("search",
    el("input.query", { name: "query", type: "search", value: query, ariaLabel: "Search", placeholder: "A question, an error, an identifier…" }),
    el("button.primary", { key: "search" }, "Search"),
    field("Type", el("select", { name: "type" }, options)),
    field("Since", el("input", { name: "since", type: "date", value: since })),
    field("Before", el("input", { name: "before", type: "date", value: before })),
    field("All projects", el("input", { name: "all_projects", type: "checkbox", value: "true", checked: Boolean(all_projects) })))
  const wanted = { query, type, all_projects, since: midnight(since), before: midnight(before) }
  // All hits are fetched at once, since a new record could change their order between two pages.
  const hits = async () => slicesOf((await api("/search", { ...wanted, limit: MOST_HITS })).hits)
  const row = (hit) =>
    el("a.card", { href: href("record", { id: hit.id, project: hit.ref }), key: `hit ${hit.id} ${hit.project}` },
      el("div.meta", marks(hit), hit.project && badge(`in ${hit.project}`, "accent"), hit.ide && badge(hit.ide), el("span", `#${hit.id}`), time(hit.ts)),
      el("p.text", highlighted(hit.snippet, query)),
      hit.task && el("div.meta.task-of", statusBadge(hit.task.status), el("span.line", `${hit.task.id} ${hit.task.title}`)))
  const nothing = all_projects ? "Nothing found. Try fewer words or filters." : "Nothing found in this project. Try fewer words, or all projects."
  const task = /^t\d+$/i.test(query.trim()) && (await api(`/tasks/${query.trim()}`).catch(() => null))
  return [heading("Search"), form, task && taskCard(task.card), (query || since || before) && (await paged(await hits(), row, !task && nothing))]
}

function highlighted(text, query) {
  const terms = (query.match(/[\p{L}\p{N}]+/gu) ?? []).filter((term) => term.length > SHORTEST_MARKED || term === query)
  if (!terms.length) return text
  return text.split(new RegExp(`(${terms.join("|")})`, "iu")).map((part, n) => (n % 2 ? el("mark", part) : part))
}
