// A task as a card: its sessions on a timeline, where it stands, and what can be done to it.
import { ask, button, command, notify } from "./actions.js"
import { api } from "./api.js"
import { ago, badge, counted, el, exactly, fileLink, sourceBadges, statusBadge, taskLink, words } from "./dom.js"
import { follow, href, refresh } from "./place.js"
import { folded, markdown } from "./text.js"

const FILES = 12
const MINUTE = 60_000
const TODO_SIGNS = { completed: "✓", in_progress: "▸", pending: "○", cancelled: "✕" }
const OUTCOMES = { ok: ["passed", "ok"], failed: ["failed", "fail"], unknown: ["result not known", "plain"] }

/** With `standing`, it also shows the task's state and its hand-off. `isOld` is one that is no longer offered. */
export function taskCard(card, { standing, isOld, titled = true } = {}) {
  const isOpen = ["unfinished", "waiting"].includes(card.status)
  const change = (values) => api(`/tasks/${card.id}`, {}, "POST", values)

  const turning = (status, said) => async () => {
    await change({ status })
    notify(`${card.id} ${said}`)
    follow(`task ${card.id}`)
  }

  async function rename() {
    const title = el("input.wide", { value: card.title, required: true, ariaLabel: "Title" })
    title.select()
    if (!(await ask({ title: `Rename ${card.id}`, verb: "Save", content: title, act: () => change({ title: title.value }) }))) return
    notify(`${card.id} is renamed.`)
    refresh()
  }

  const actions = [
    button("Rename", rename),
    (isOld || !isOpen) && button(isOld ? "Offer again" : "Reopen", turning("unfinished", "is open, and the next session is told of it.")),
    isOpen && button("Close", turning("closed", "is closed. Its records stay.")),
  ]
  const meta = el("div.meta", statusBadge(card.status), card.is_next && badge("next to be continued", "accent"),
    el("span", card.id), ago(card.updated_at), isOpen && el("span", card.ending), el("div.actions", actions))
  return el(card.is_next ? "article.card.task.next" : "article.card.task", { key: `task ${card.id}`, tabIndex: -1, ariaLabel: card.title },
    meta, titled && el("h3", taskLink(card)), timeline(card.timeline),
    (isOpen || standing) && command(card.command), standing && details(standing))
}

function timeline(stints) {
  const [start, end] = [Math.min(...stints.map(({ since }) => Date.parse(since))), Math.max(...stints.map(({ until }) => Date.parse(until)))]
  const share = (length) => `${(100 * length) / (end - start || 1)}%`
  const row = ({ session, since, until, record }) => {
    const length = Date.parse(until) - Date.parse(since)
    const bar = el("i")
    Object.assign(bar.style, { left: `min(${share(Date.parse(since) - start)}, 100% - 0.4rem)`, width: share(length) })
    const link = el("a", { href: href("session", { id: session.id, at: record || null }), title: "Open this session here" }, exactly(since))
    return el("li", el("span.meta", sourceBadges(session), link, duration(length)), stints.length > 1 && el("span.track", bar))
  }
  return el("ol.timeline", { ariaLabel: "Its sessions" }, stints.map(row))
}

function duration(length) {
  const minutes = Math.round(length / MINUTE)
  if (minutes < 120) return minutes ? `${minutes} min` : "under a minute"
  return minutes < 2880 ? counted(Math.round(minutes / 60), "hour") : counted(Math.round(minutes / 1440), "day")
}

const details = (found) => [
  el("dl.facts", facts(found)),
  el("details.plain-fold", { key: `handoff ${found.task.id}` },
    el("summary", `The hand-off that the next agent gets (about ${counted(found.tokens, "token")})`), el("pre.output", found.handoff)),
]

function facts({ task, first_asked: first, last_said: said, markup }) {
  const todo = (item) => el(`li.${item.status || "pending"}`, el("span", { role: "img", ariaLabel: words(item.status || "pending") }, TODO_SIGNS[item.status] ?? "○"), item.text)
  const check = (run) => el("li", badge(...OUTCOMES[run.outcome]), el("span", el("code", run.command), run.folder && ` in ${run.folder}`,
    run.edited_since && el("small", " · files were edited after this run")))
  const asked = (text, which) => text && folded(el("p.text", text.trim()), text, `${which} asked ${task.id}`)
  const moreFiles = task.files.length - FILES
  const rows = {
    "Not here": task.missing && el("p.text.warn", `This checkout lacks: ${[...task.missing.commits, ...task.missing.files].join(", ")}`),
    Asked: first.trim() !== task.title && asked(first, "first"),
    "Last asked": ![first, task.title].includes(task.request) && asked(task.request, "last"),
    "Last said": said && folded(markdown(markup), said, `said ${task.id}`),
    "To do": task.plan.length && el("ul.todos", task.plan.map(todo)),
    Checks: task.checks.length && el("ul.checks", task.checks.map(check)),
    Changed: task.files.length && el("p.paths", task.files.slice(0, FILES).map(fileLink), moreFiles > 0 && el("small", `and ${moreFiles} more`)),
  }
  return Object.entries(rows).filter(([, value]) => value).map(([label, value]) => [el("dt", label), el("dd", value)])
}
