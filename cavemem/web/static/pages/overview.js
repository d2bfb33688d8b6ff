// The first page: the open tasks, and what the next session will be told.
import { command } from "../actions.js"
import { api } from "../api.js"
import { chart } from "../chart.js"
import { ago, badge, counted, el, empty, fileLink, heading, recordLink, sourceBadges, statusBadge } from "../dom.js"
import { href } from "../place.js"
import { folded, markdown } from "../text.js"
import { sessionRow } from "./sessions.js"

const DAYS = 30
const SESSIONS = 4
const FILES = 12
const TODO_SIGNS = { completed: "✓", in_progress: "▸", pending: "○", cancelled: "✕" }
const OUTCOMES = { ok: ["passed", "ok"], failed: ["failed", "fail"], unknown: ["ran", "plain"] }

export async function overview() {
  const [{ tasks }, { sessions }, briefing, { days }] = await Promise.all([
    api("/tasks"),
    api("/sessions", { limit: SESSIONS }),
    api("/briefing"),
    api("/activity", { days: DAYS, utc_offset: -new Date().getTimezoneOffset() }),
  ])
  const nothing = sessions.length
    ? "No task is open. Work that is cut off shows here, ready for another agent."
    : "Nothing has been captured in this project yet. Run `cavemem install` and work in an IDE, or run `cavemem import --history`."
  return [
    heading("Overview"),
    el("h2", tasks.length > 1 ? "Open tasks" : "Open task"),
    tasks.length ? el("div.list", tasks.map(taskCard)) : empty(nothing),
    sessions.length && el("div", el("h2", "Latest sessions"), el("div.list", sessions.map(sessionRow)), el("h2", "Activity"), chart(days, DAYS)),
    briefing.text && el("div", el("h2", "The next session's briefing ", badge(`about ${counted(briefing.tokens, "token")}`)),
      el("div.card", folded(el("pre", cited(briefing)), briefing.text, "briefing"))),
  ]
}

/** A citation ends its line. The same shape elsewhere is the user's own text, such as a pull request's number. */
function cited({ text, records }) {
  return text.split("\n").map((line) => {
    const [, start, id] = line.match(/^(.*\()#(\d+)\)$/) ?? []
    return records.includes(Number(id)) ? [start, recordLink(id), ")\n"] : `${line}\n`
  })
}

function taskCard(found, position) {
  const { session, task } = found
  const meta = el("div.meta", statusBadge(task.status), sourceBadges(session), ago(session.active_at), el("span", found.ending))
  const title = el("h3", el("a", { href: href("session", { id: session.id }) }, task.title || "Untitled task"))
  const details = el("div", el("dl.facts", facts(found)),
    el("details.plain-fold", { key: `handoff ${session.id}` },
      el("summary", `The hand-off that the next agent gets (about ${counted(found.tokens, "token")})`), el("pre.output", found.handoff)))
  const body = position ? el("details.plain-fold", { key: `task ${session.id}` }, el("summary", "Where it stands"), details) : details
  return el("article.card.task", meta, title, command(found.command), body)
}

function facts({ task, session, last_said: said, markup }) {
  const todo = (item) => el(`li.${item.status || "pending"}`, el("span", { role: "img", ariaLabel: item.status.replace("_", " ") }, TODO_SIGNS[item.status] ?? "○"), item.text)
  const check = (run) => el("li", badge(...OUTCOMES[run.outcome]), el("span", el("code", run.command), run.folder && ` in ${run.folder}`,
    run.edited_since && el("small", " · files were edited after this run")))
  const moreFiles = task.files.length - FILES
  const rows = {
    "Not here": task.missing && el("p.text.warn", `This checkout lacks: ${[...task.missing.commits, ...task.missing.files].join(", ")}`),
    Asked: task.request && task.request !== task.title && folded(el("p.text", task.request.trim()), task.request, `asked ${session.id}`),
    "Last said": said && folded(markdown(markup), said, `said ${session.id}`),
    "To do": task.plan.length && el("ul.todos", task.plan.map(todo)),
    Checks: task.checks.length && el("ul.checks", task.checks.map(check)),
    Changed: task.files.length && el("p.paths", task.files.slice(0, FILES).map(fileLink), moreFiles > 0 && el("small", `and ${moreFiles} more`)),
  }
  return Object.entries(rows).filter(([, value]) => value).map(([label, value]) => [el("dt", label), el("dd", value)])
}
