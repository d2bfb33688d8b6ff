// The first page: the project's tasks, and what the next session will be told. Also one task's page.
import { api } from "../api.js"
import { chart } from "../chart.js"
import { badge, counted, el, empty, heading, recordLink } from "../dom.js"
import { paged, pagesOf } from "../lists.js"
import { taskCard } from "../tasks.js"
import { folded } from "../text.js"

const DAYS = 30
const GROUPS = {
  unfinished: { title: "Open", first: 10 },
  waiting: { title: "Waiting for you", first: 10 },
  done: { title: "Recently finished", first: 5 },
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
  return [
    heading("Tasks"),
    unfinished, waiting, !(unfinished || waiting) && empty(nothing), done, old,
    card.length && el("section", el("h2", "Project card ", el("small", "what the sessions' commands have shown")),
      el("div.card", card.map((line) => el("p.text", line.content, " ", recordLink(line.id))))),
    briefing.text && el("section", el("h2", "The next session's briefing ", badge(`about ${counted(briefing.tokens, "token")}`)),
      el("div.card", folded(el("pre", cited(briefing)), briefing.text, "briefing"))),
    days.length && el("section", el("h2", "Activity"), chart(days, DAYS)),
  ]
}

async function group(name) {
  const { title, first } = GROUPS[name]
  let standing
  async function load(page) {
    const found = await pagesOf("/board", "tasks", { group: name })(page)
    const next = found.items.find((card) => card.is_next)
    if (next) standing = (await api(`/tasks/${next.id}`)).standing
    return found
  }
  const render = (card) => taskCard(card, { standing: card.is_next && standing, isOld: name === "old" })
  const list = await paged(load, render, null, { name, first })
  return list && el("section", { ariaLabel: title }, el("h2", title), list)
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
