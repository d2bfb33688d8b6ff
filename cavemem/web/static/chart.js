// Activity by day, as bars stacked by IDE.
import { counted, el } from "./dom.js"

const DAY = 86_400_000
const COLOURS = 6
const label = (day) => new Date(day).toLocaleDateString([], { year: "numeric", month: "short", day: "numeric", timeZone: "UTC" })

export function chart(rows, length) {
  const ides = [...new Set(rows.map((row) => row.ide))].sort()
  const colour = (ide) => `series-${ides.indexOf(ide) % COLOURS}`
  const sum = (some) => some.reduce((total, row) => total + row.records, 0)
  const last = Date.parse(rows.at(-1).day)
  const days = Array.from({ length }, (_, n) => new Date(last - (length - 1 - n) * DAY).toISOString().slice(0, 10))
  const byDay = days.map((day) => rows.filter((row) => row.day === day))
  const highest = Math.max(...byDay.map(sum))
  const bars = byDay.map((found, n) => {
    const title = [label(days[n]), ...found.map((row) => `${row.ide}: ${row.records}`)].join("\n")
    const pieces = found.map((row) => {
      const piece = el(`div.${colour(row.ide)}`)
      piece.style.height = `${(100 * row.records) / highest}%`
      return piece
    })
    return el("div.bar", { title }, pieces)
  })
  const legend = ides.map((ide) => el("span", el(`i.${colour(ide)}`), `${ide} ${sum(rows.filter((row) => row.ide === ide)).toLocaleString()}`))
  const about = `${counted(sum(rows), "record")} in ${length} days, at most ${highest} a day`
  return el(
    "div.card",
    el("div.chart", { role: "img", ariaLabel: about }, bars),
    el("div.axis", el("span", label(days[0])), el("span", `up to ${counted(highest, "record")} a day`), el("span", label(days.at(-1)))),
    el("div.legend", legend),
  )
}
