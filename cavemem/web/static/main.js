// Shows the page that the address names.
import { api, href, place } from "./api.js"
import * as pages from "./pages.js"
import { el, empty, heading } from "./parts.js"

const MENU = ["overview", "sessions", "search", "knowledge", "review", "injected", "health"]
const PARENTS = { session: "sessions", record: "search" }
const main = document.querySelector("main")
const chooser = document.getElementById("project")
const title = (page) => page[0].toUpperCase() + page.slice(1)
let latest = 0

async function show() {
  const turn = ++latest
  const here = place()
  const link = (page) => el("a", { href: href(page), ariaCurrent: page === (PARENTS[here.page] ?? here.page) ? "page" : null }, title(page))
  document.querySelector("nav").replaceChildren(...MENU.map(link))
  document.title = `${title(here.page)} · cavemem`
  chooser.selectedIndex = [...chooser.options].findIndex(({ value, text }) => [value, text].includes(here.project))
  main.ariaBusy = "true"
  const content = await (pages[here.page] ?? pages.overview)(here).catch(failure)
  if (turn !== latest) return // the person has moved on
  main.replaceChildren(...content.filter(Boolean))
  main.ariaBusy = "false"
  scrollTo(0, 0)
  ;(main.querySelector(".query") ?? main).focus({ preventScroll: true })
}

const failure = (error) => [heading("That did not work"), empty(error.message)]

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, textarea, select") || document.querySelector("dialog")) return
  event.preventDefault()
  if (place().page === "search") main.querySelector(".query").focus()
  else location.hash = href("search")
})
chooser.onchange = () => (location.hash = href(PARENTS[place().page] ?? place().page, { project: chooser.value }))

try {
  const { projects } = await api("/projects", { project: "" })
  const twin = (project) => projects.some((other) => other !== project && other.name === project.name)
  const name = (project) => (twin(project) && project.paths[0]) || project.name
  chooser.append(...projects.map((project) => el("option", { value: project.ref }, name(project))))
  chooser.hidden = !projects.length
  const first = projects.find((project) => project.current) ?? projects.toSorted((a, b) => b.records - a.records)[0]
  const { page, ...values } = place()
  if (first && !values.project) history.replaceState(null, "", href(page, { ...values, project: first.ref }))
  addEventListener("hashchange", show)
  await show()
} catch (error) {
  main.replaceChildren(...failure(error))
}
