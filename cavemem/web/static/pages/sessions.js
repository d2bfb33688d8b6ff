// The list of sessions, and one session.
import { ask, button, report } from "../actions.js"
import { api } from "../api.js"
import { conversation } from "../conversation.js"
import { ago, counted, el, empty, field, filters, focusOn, heading, sourceBadges, statusBadge, taskLink, time } from "../dom.js"
import { paged, pagesOf } from "../lists.js"
import { href, keep, kept, midnight } from "../place.js"

const PAGE_SIZE = 100
const LARGEST_REQUEST = 1000

const sessionRow = (found) =>
  el("a.card", { href: href("session", { id: found.id }), key: `session ${found.id}` },
    el("p.text.name", found.title || "Untitled session"),
    el("div.meta", statusBadge(found.status), sourceBadges(found), ago(found.active_at), el("span", counted(found.records, "record"))))

export async function sessions({ ide = "", branch = "", since = "", before = "" }) {
  const form = filters("sessions",
    field("IDE", el("input", { name: "ide", value: ide, size: 11, placeholder: "any" })),
    field("Branch", el("input", { name: "branch", value: branch, size: 11, placeholder: "any" })),
    field("Since", el("input", { name: "since", type: "date", value: since })),
    field("Before", el("input", { name: "before", type: "date", value: before })),
    el("button", { key: "filter" }, "Filter"))
  const wanted = { ide, branch, since: midnight(since), before: midnight(before) }
  const load = pagesOf("/sessions", "sessions", wanted)
  const spelling = ide ? " An IDE is named as on the sessions' cards, such as `claude-code`." : ""
  const nothing = ide || branch || since || before ? `No session matches.${spelling}` : "No session yet. `cavemem install` starts capturing them, and `cavemem import --history` reads those that are on disk."
  return [heading("Sessions"), form, await paged(load, sessionRow, nothing)]
}

/** It opens at the record `at`, or at the start if `from` says so, or else at the end. */
export async function session({ id, at, from }) {
  const load = (values) => api(`/conversations/${encodeURIComponent(id)}`, { limit: PAGE_SIZE, ...values })
  const [address, before] = [location.hash, kept().range]
  const first = await load(before ?? { around: at, offset: from && 0 })
  const found = first.session
  let [start, end, total] = [first.offset, first.offset + first.entries.length, first.total]

  const list = el("div.conversation")
  const earlier = button("", showEarlier, "more")
  const later = button("", showLater, "more")

  function update() {
    Object.assign(earlier, { hidden: start === 0, textContent: `Show earlier (${start.toLocaleString()})` })
    Object.assign(later, { hidden: end >= total, textContent: `Show later (${(total - end).toLocaleString()})` })
    if (location.hash === address) keep({ range: { offset: start, limit: Math.min(Math.max(end - start, 1), LARGEST_REQUEST) } })
  }

  function forgotten() {
    end -= 1
    total -= 1
    update()
  }

  async function showEarlier() {
    const offset = Math.max(start - PAGE_SIZE, 0)
    const nodes = conversation((await load({ offset, limit: start - offset })).entries, forgotten)
    const anchor = list.firstElementChild
    const top = anchor.getBoundingClientRect().top
    list.prepend(...nodes)
    focusOn(nodes.at(-1))
    start = offset
    update()
    scrollBy(0, anchor.getBoundingClientRect().top - top)
  }

  async function showLater() {
    const more = await load({ offset: end })
    const nodes = conversation(more.entries, forgotten)
    list.append(...nodes)
    focusOn(nodes[0] ?? list.lastElementChild)
    end += more.entries.length
    total = more.total
    update()
  }

  async function forget() {
    const reply = await ask({
      title: "Forget this session?",
      verb: "Forget",
      tone: "danger",
      content: [el("blockquote", found.title), el("p", `Its ${counted(total, "record")} are erased, with any notes and rules that were saved in it. This cannot be undone.`)],
      act: () => api(`/sessions/${encodeURIComponent(found.id)}`, {}, "DELETE"),
    })
    if (!reply) return
    await report(`Forgot ${counted(reply.forgotten.length, "record")}.`, reply)
    location.replace(href("sessions"))
  }

  list.append(...conversation(first.entries, forgotten))
  update()
  if (at) reveal(list.querySelector(`[data-key="record ${CSS.escape(at)}"]`), "marked")
  else if (start > 0) list.lastElementChild?.classList.add("latest")
  const jump = (label, values) => el("a", { href: href("session", { id, ...values }) }, label)
  const about = el("div.meta", statusBadge(found.status), sourceBadges(found), el("span", "began ", time(found.started_at)),
    el("span", counted(total, "record")), total > PAGE_SIZE && [jump("Start", { from: "start" }), jump("End")],
    first.also_in.map((project) => jump(`Its part in ${project}`, { project })))
  const title = el("div.session-title", el("h1", { title: found.title }, found.title || "Untitled session"), el("div.actions", button("Forget session", forget)))
  const tasks = first.tasks.length && el("details.plain-fold.session-tasks", { key: "tasks" }, el("summary", counted(first.tasks.length, "task")),
    first.tasks.map((task) => el("p.meta", statusBadge(task.status), task.id, taskLink(task))))
  return [el("div.session-head", title, about), tasks, earlier, total ? list : empty("It holds no record."), later]
}

function reveal(node, mark) {
  if (!node) return
  node.classList.add(mark)
  node.ariaCurrent = "true"
  for (const fold of node.querySelectorAll("details")) fold.open = true
  for (let fold = node.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true
}
