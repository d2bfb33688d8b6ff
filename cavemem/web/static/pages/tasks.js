// The first page: the project's tasks, and what the next session will be told. Also one task's page.
import { button } from "../actions.js"
import { api } from "../api.js"
import { chart } from "../chart.js"
import { badge, counted, el, empty, focusOn, heading, message, recordLink } from "../dom.js"
import { paged } from "../lists.js"
import { taskCard } from "../tasks.js"

const DAYS = 30
const GROUPS = {
  unfinished: { title: "Open", first: 10 },
  waiting: { title: "Waiting for you", first: 10 },
  done: { title: "Finished", first: 5 },
  old: { title: "Left open over two weeks ago", first: 3 },
}

export async function tasks() {
  const briefing = await api("/briefing") // it reads what the agents have written since, so it goes first
  const [{ records: card }, { days }, unfinished, waiting, done, old] = await Promise.all([
    api("/notes", { type: "card" }),
    api("/activity", { days: DAYS, utc_offset: -new Date().getTimezoneOffset() }),
    ...Object.keys(GROUPS).map(group),
  ])
  const nothing = done || old
    ? "No recent task is open. Work that is cut off shows here, ready for another agent."
    : "Nothing has been captured in this project yet. Run `cavemem install` and work in an IDE, or run `cavemem import --history`."
  const isOldNewer = old && done && old.latest > done.latest
  const lines = card.toSorted((one, other) => one.content.localeCompare(other.content))
  const parts = [
    unfinished, waiting, ...(isOldNewer ? [old, done] : [done, old]),
    card.length && part("Project card", el("small", "what the sessions' commands have shown"),
      el("div.card", lines.map((line) => el("p.text.card-line", message(line.content), " ", recordLink(line.id))))),
    briefing.text && part("The next session's briefing", badge(`about ${counted(briefing.tokens, "token")}`), el("div.card", el("pre", cited(briefing)))),
    days.length && part("Activity", null, chart(days, DAYS)),
  ].filter(Boolean)
  const jump = ({ label, node }) => button(label, () => {
    node.scrollIntoView()
    focusOn(node)
  })
  return [heading("Tasks"), el("div.jumps", parts.map(jump)), !(unfinished || waiting) && empty(nothing), ...parts.map(({ node }) => node)]
}

const part = (title, aside, content) =>
  ({ label: title, node: el("section", { ariaLabel: title, tabIndex: -1 }, el("h2", title, aside && [" ", aside]), content) })

async function group(name) {
  const { title, first } = GROUPS[name]
  let standing, total, latest
  async function load(page) {
    const found = await api("/board", { group: name, ...page })
    const next = found.tasks.find((card) => card.is_next)
    if (next) standing = (await api(`/tasks/${next.id}`)).standing
    total = found.total
    latest ??= found.tasks[0]?.updated_at
    return { items: found.tasks, next: found.next }
  }
  const render = (card) => taskCard(card, { standing: card.is_next && standing, isOld: name === "old" })
  const list = await paged(load, render, null, { name, first })
  return list && { ...part(title, null, list), label: `${title}: ${total.toLocaleString()}`, latest }
}

export async function task({ id }) {
  const { card, standing } = await api(`/tasks/${encodeURIComponent(id)}`)
  return [heading(card.title || "Untitled task"), taskCard(card, { standing, titled: false })]
}

/** A citation ends its line. The same shape elsewhere is the user's own text, such as a pull request's number. */
function cited({ text, records }) {
  return text.split("\n").map((line) => {
    const [, start, id] = line.match(/^(.*\()#(\d+)\)$/) ?? []
    return records.includes(Number(id)) ? [start, recordLink(id), ")\n"] : `${line}\n`
  })
}
