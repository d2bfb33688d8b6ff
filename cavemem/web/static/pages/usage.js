// How much work memory has seen, and what it has cost.
import { api } from "../api.js"
import { badge, counted, el, heading, recordLink, time } from "../dom.js"
import { paged, pagesOf } from "../lists.js"
import { href } from "../place.js"

const INJECTIONS = { briefing: "Briefing", handoff: "Hand-off", "catch-up": "Catching up", overlap: "Overlapping edits",
  recall: "Hints for a prompt", fix: "Fix for an error", "file notes": "Notes for a file" }
const LONGEST_UNFOLDED = 3

const tile = (figure, label) => el("div.card.tile", el("strong", figure.toLocaleString()), el("span", label))
const table = (headings, rows) =>
  el("div.card", el("table.figures", el("tr", headings.map((text) => el("th", text))), rows.map((row) => el("tr", row.map((cell) => el("td", cell.toLocaleString()))))))
const work = (title, tallies) =>
  table([title, "Sessions", "Prompts", "Tool calls"], tallies.map((tally) => [tally.name, tally.sessions, tally.prompts, tally.tool_calls]))

function quoted({ previews, session, ts }) {
  const lines = previews.map(({ id, preview }) => el("p.line.quoted", recordLink(id), ` ${preview}`))
  if (lines.length <= LONGEST_UNFOLDED) return lines
  return el("details.plain-fold", { key: `told ${session} ${ts} ${previews[0].id}` }, el("summary", `From ${counted(lines.length, "record")}`), lines)
}

export async function injected() {
  const { total, projects, ides, injected: costs, bytes } = await api("/stats")
  const tokens = costs.reduce((sum, cost) => sum + cost.tokens, 0)
  const row = (found) =>
    el("article.card",
      el("div.meta", el("strong", INJECTIONS[found.kind] ?? found.kind), badge(found.ide), time(found.ts), el("a", { href: href("session", { id: found.session }) }, "session"),
        el("strong.actions", counted(found.tokens, "token"))),
      quoted(found))
  return [
    heading("Usage", "All projects together. Tokens are estimates."),
    el("div.tiles", tile(total.sessions, "sessions"), tile(total.prompts, "prompts"), tile(tokens, "tokens injected"), tile(`${(bytes / 1e6).toFixed(1)} MB`, "on disk")),
    total.records && el("div.tables", work("Project", projects), work("IDE", ides),
      costs.length && table(["Injected", "Times", "Tokens"], costs.map((cost) => [INJECTIONS[cost.kind] ?? cost.kind, cost.times, cost.tokens]))),
    el("h2", "What this project's sessions were told automatically"),
    await paged(pagesOf("/injections", "injections"), row, "Nothing has been injected yet."),
  ]
}
