// Each page takes what the address says, and gives its content.
import { api, href } from "./api.js"
import { chart } from "./chart.js"
import { badge, card, counted, el, empty, heading, marks, paged, time, words } from "./parts.js"

const DAYS = 30
const KINDS = ["prompt", "answer", "remark", "tool_call", "stop", "summary", "rule",
  "note", "decision", "preference", "question", "constraint",
  "discovery", "entity", "fact", "procedure", "pattern", "bugfix", "feature", "refactor", "change"]
const INJECTIONS = { briefing: "Briefing", handoff: "Hand-off", recall: "Recall for a prompt", fix: "Fix for an error", "file notes": "Notes for a file" }

const recordLink = (id) => el("a", { href: href("record", { id }) }, `#${id}`)
const tile = (number, label) => el("div.card.tile", el("strong", number.toLocaleString()), el("span", label))

export async function overview() {
  const [{ text, tokens, counts }, { days }, injected] = await Promise.all([
    api("/briefing"), api("/activity", { days: DAYS }), api("/injections", { limit: 1 }),
  ])
  const linked = text.split(/(?<=\()#(\d+)(?=\))/).map((part, n) => (n % 2 ? recordLink(part) : part))
  return [
    heading("Overview"),
    el("div.tiles", tile(counts.prompt ?? 0, "prompts"), tile(counts.tool_call ?? 0, "tool calls"),
      tile(counts.decision ?? 0, "decisions"), tile(injected.tokens, "tokens injected")),
    el("h2", "Activity"),
    chart(days, DAYS),
    el("h2", "The next session's briefing ", text && badge(`about ${tokens} tokens`)),
    text ? el("pre.card", linked) : empty("Nothing yet. Work in an IDE, or run `cavemem import --history`."),
  ]
}

export async function sessions() {
  const row = (found) =>
    el("a.card", { href: href("session", { id: found.id }) },
      el("div.meta", badge(found.ide, "accent"), found.branch && badge(found.branch), time(found.started_at), el("span", counted(found.records, "record"))),
      el("p.text", found.title))
  return [heading("Sessions"), await paged(async (page) => (await api("/sessions", page)).sessions, row, "No session yet.")]
}

export async function session({ id }) {
  const load = (page) => api(`/sessions/${encodeURIComponent(id)}`, page)
  const { session: found } = await load({ limit: 1 })
  const about = [found.ide, found.branch, found.cwd].filter(Boolean).join(" · ")
  return [heading("Session", about), await paged(async (page) => (await load(page)).records, (one) => card(one), "It holds no record.")]
}

export async function record({ id }) {
  const { record: found } = await api(`/records/${encodeURIComponent(id)}`)
  const source = found.session_id && el("p", el("a", { href: href("session", { id: found.session_id }) }, "Open its session"))
  return [heading(`Record #${found.id}`), card(found, { open: true }), source]
}

export async function search({ query = "", type = "", since = "", before = "", all_projects = "" }) {
  const field = (label, control) => el("label", el("span", label), control)
  const options = ["", ...KINDS].map((kind) => el("option", { value: kind, selected: kind === type }, words(kind) || "any"))
  const form = el("form.filters",
    el("input.query", { name: "query", type: "search", value: query, ariaLabel: "Search", placeholder: "A question, an error, an identifier…" }),
    el("button.primary", "Search"),
    field("Type", el("select", { name: "type" }, options)),
    field("Since", el("input", { name: "since", type: "date", value: since })),
    field("Before", el("input", { name: "before", type: "date", value: before })),
    field("All projects", el("input", { name: "all_projects", type: "checkbox", value: "true", checked: Boolean(all_projects) })))
  form.onsubmit = (event) => {
    event.preventDefault()
    location.hash = href("search", Object.fromEntries(new FormData(form)))
  }
  const row = (hit) =>
    el("a.card", { href: href("record", { id: hit.id }) }, el("div.meta", marks(hit), el("span", `#${hit.id}`), time(hit.ts)), el("p.text", hit.snippet))
  const load = async (page) => (await api("/search", { query, type, since, before, all_projects, ...page })).hits
  return [heading("Search"), form, query && (await paged(load, row, "Nothing found."))]
}

export async function knowledge({ type = "", status = "" }) {
  const views = [["All"], ["Decisions", "decision"], ["Open questions", "question", "confirmed"], ["Preferences", "preference,constraint"]]
  const tabs = views.map(([label, kind = "", state]) =>
    el("a", { href: href("knowledge", { type: kind, status: state }), ariaCurrent: kind === type ? "page" : null }, label))
  const load = async (page) => (await api("/records", { type, status, ...page })).records
  return [
    heading("Knowledge", "What people and agents have written down on purpose."),
    el("div.tabs", tabs),
    await paged(load, (one) => card(one), "Nothing of this kind yet. `cavemem remember` adds to it."),
  ]
}

export async function review() {
  const load = async (page) => (await api("/records", { status: "pending", ...page })).records
  return [
    heading("Review", "Proposed by an agent or a model. No session is told of these until you confirm them."),
    await paged(load, (one) => card(one, { queue: true }), "Nothing awaits review."),
  ]
}

export async function injected() {
  const { tokens } = await api("/injections", { limit: 1 })
  const row = (found) =>
    el("article.card",
      el("div.meta", badge(found.ide, "accent"), time(found.ts), el("a", { href: href("session", { id: found.session }) }, "session"),
        el("strong.actions", counted(found.tokens, "token"))),
      el("p.text", `${INJECTIONS[found.kind]}: `, found.records.flatMap((id) => [recordLink(id), " "])))
  return [
    heading("Injected", `What sessions were told without asking: about ${counted(tokens, "token")} in all.`),
    await paged(async (page) => (await api("/injections", page)).injections, row, "Nothing has been injected yet."),
  ]
}

export async function health() {
  const { checks, store } = await api("/health")
  const line = (check) =>
    el("div.check", badge(check.status, check.status), el("strong", check.name), el("span", check.detail, check.fix && el("em", check.fix)))
  const group = (ide) => {
    const last = store.last_events[ide]
    const title = el("h2", ide ?? "This machine", " ", ide && el("small", last ? ["last event ", time(last)] : "no event yet"))
    return [title, el("div.card", checks.filter((check) => check.ide === ide).map(line))]
  }
  const about = `${counted(store.records, "record")}, ${(store.bytes / 1e6).toFixed(1)} MB. Worker ${store.worker}.`
  return [heading("Health", about), ...[...new Set(checks.map((check) => check.ide))].flatMap(group)]
}
