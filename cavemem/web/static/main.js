// Shows the page that the address names, at the place where the reader left it.
import { button } from "./actions.js"
import { api } from "./api.js"
import { badge, byKey, counted, el, empty, focusOn, heading } from "./dom.js"
import { files } from "./pages/files.js"
import { health } from "./pages/health.js"
import { knowledge, record } from "./pages/notes.js"
import { review } from "./pages/review.js"
import { search } from "./pages/search.js"
import { session, sessions } from "./pages/sessions.js"
import { task, tasks } from "./pages/tasks.js"
import { injected } from "./pages/usage.js"
import { href, keep, kept, place, refresh } from "./place.js"

const PAGES = { tasks, task, sessions, session, search, record, files, knowledge, review, injected, health }
const MENU = {
  tasks: "Tasks", sessions: "Sessions", search: "Search", files: "Files",
  knowledge: "Notes", review: "Review", injected: "Usage", health: "Health",
}
const PARENTS = { task: "tasks", session: "sessions", record: "search" }
const PAUSE = 150 // milliseconds without scrolling, after which the place is noted
const main = document.querySelector("main")
const chooser = document.getElementById("project")
const links = Object.fromEntries(Object.entries(MENU).map(([page, title]) => [page, el("a", title)]))
let latest = 0
let shown = null // the address whose content is on the screen
let typedAhead = null // what follows a "/" while the search page loads

async function show(followed) {
  const turn = ++latest
  const focused = document.activeElement
  shown = null
  main.ariaBusy = "true"
  const content = await load().catch(failure)
  if (turn !== latest) return // the reader has moved on
  main.replaceChildren(...content.filter(Boolean))
  main.ariaBusy = "false"
  document.title = `${main.querySelector("h1").textContent} · cavemem`
  goToPlace(focused)
  byKey(followed)?.scrollIntoView({ block: "nearest" })
  shown = location.hash
  const query = main.querySelector(".query")
  if (typedAhead && query) query.value = typedAhead
  typedAhead = null
}

async function load() {
  updateMenu()
  await updateProjects()
  updateMenu()
  countPending().catch(() => {}) // the page reports the same failure
  const here = place()
  return (Object.hasOwn(PAGES, here.page) ? PAGES[here.page] : tasks)(here)
}

const failure = (error) => [heading("That did not work"), empty(error.message), button("Try again", refresh, "more")]

function updateMenu() {
  const { page: here } = place()
  for (const [page, link] of Object.entries(links)) {
    link.href = href(page)
    link.ariaCurrent = page === (PARENTS[here] ?? here) ? "page" : null
  }
}

/** An import may have added a project since the last page. */
async function updateProjects() {
  const { projects } = await api("/projects", { project: "" })
  const hasTwin = (project) => projects.some((other) => other !== project && other.name === project.name)
  const options = projects.map((project) => new Option(hasTwin(project) ? `${project.name} · ${counted(project.records, "record")} · ${project.paths[0] ?? ""}` : project.name, project.ref))
  const listed = (some) => JSON.stringify([...some].map(({ value, text }) => [value, text]))
  if (listed(options) !== listed(chooser.options)) chooser.replaceChildren(...options)
  chooser.hidden = !projects.length
  const { page, ...values } = place()
  const first = projects.find((project) => project.current) ?? projects.toSorted((a, b) => b.records - a.records)[0]
  if (first && !values.project) history.replaceState(kept(), "", href(page, { ...values, project: first.ref }))
  chooser.selectedIndex = options.findIndex(({ value, text }) => [value, text].includes(place().project))
}

async function countPending() {
  const { proposals, elsewhere } = await api("/proposals")
  const count = proposals.length + elsewhere
  links.review.replaceChildren(MENU.review, count ? badge(`${count}`, "accent") : "")
}

function goToPlace(wasFocused) {
  const { scroll, focus, folds } = kept()
  const marked = main.querySelector(".marked, .latest")
  // A session's heading stays on the screen, and its height depends on how its lines wrap.
  main.style.setProperty("--covered", `${main.querySelector(".session-head")?.offsetHeight ?? 0}px`)
  for (const [key, open] of folds ?? []) Object.assign(byKey(key) ?? {}, { open })
  if (scroll === undefined && marked) marked.scrollIntoView({ block: marked.offsetHeight > innerHeight / 2 ? "start" : "center" })
  else scrollTo(0, scroll ?? 0)
  if (wasFocused === chooser || document.querySelector("dialog")) return
  focusOn(byKey(focus) || byKey(wasFocused.dataset.key) || marked || main.querySelector(".query") || main)
}

function notePlace() {
  if (shown !== location.hash) return
  const folds = [...main.querySelectorAll("details[data-key]")].map((fold) => [fold.dataset.key, fold.open])
  keep({ scroll: scrollY, folds, focus: document.activeElement.closest("[data-key]")?.dataset.key })
}

let pause
const notePlaceSoon = () => {
  clearTimeout(pause)
  pause = setTimeout(notePlace, PAUSE)
}

history.scrollRestoration = "manual"
document.querySelector("nav").append(...Object.values(links))
addEventListener("hashchange", () => {
  document.querySelector("dialog")?.close() // it asks about the page that the reader has left
  show()
})
addEventListener("refresh", (event) => {
  notePlace()
  show(event.detail)
})
addEventListener("reviewed", () => countPending().catch(() => {}))
addEventListener("scroll", notePlaceSoon)
addEventListener("toggle", notePlaceSoon, true)
addEventListener("submit", notePlace, true)
addEventListener("beforeunload", notePlace)
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]")
  if (!link) return
  notePlace()
  if (link.hash === location.hash && !link.target) refresh() // the browser would do nothing
}, true)
addEventListener("keydown", (event) => {
  if (event.target.matches("input, textarea, select") || document.querySelector("dialog")) return
  if (typedAhead !== null && event.key.length === 1 && !event.ctrlKey && !event.metaKey) typedAhead += event.key
  else if (event.key !== "/") return
  else if (place().page === "search") main.querySelector(".query")?.focus()
  else [typedAhead, location.hash] = ["", href("search")]
  event.preventDefault()
})
chooser.onchange = () => (location.hash = href(PARENTS[place().page] ?? place().page, { project: chooser.value }))
await show()
