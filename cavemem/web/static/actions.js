// Buttons that change something, the questions that they ask, and what they report.
import { el, message } from "./dom.js"

const NOTICE_TIME = 6000
const DOUBLE_CLICK = { time: 500, distance: 6 }
let lastClick = null

export function notify(text) {
  const notice = document.getElementById("notice")
  notice.replaceChildren(...message(text))
  clearTimeout(notice.timer)
  notice.timer = setTimeout(() => notice.replaceChildren(), NOTICE_TIME)
}

/** By the second click of a pair, another button may be under the pointer. */
function isSecondClick(event) {
  if (!event.detail) return false // the keyboard
  const [last, near] = [lastClick, DOUBLE_CLICK.distance]
  lastClick = event
  return last && event.timeStamp - last.timeStamp < DOUBLE_CLICK.time && Math.hypot(event.x - last.x, event.y - last.y) < near
}

/** It is not disabled while it works, since that would lose the keyboard's place. */
export function button(label, act, tone = "quiet") {
  const node = el(`button.${tone}`, { type: "button" }, label)
  node.onclick = async (event) => {
    if (node.ariaDisabled || isSecondClick(event)) return
    node.ariaDisabled = "true"
    try {
      await act()
    } catch (error) {
      await tell("That did not work", [error.message])
    } finally {
      node.ariaDisabled = null
    }
  }
  return node
}

function open(title, form) {
  const dialog = el("dialog", { ariaLabel: title }, el("h2", title), form)
  document.body.append(dialog)
  dialog.showModal()
  const closed = new Promise((resolve) => (dialog.onclose = () => resolve(dialog.remove())))
  return { dialog, closed }
}

/**
 * Ask, and on agreement run `act`. Resolves to its result, or to nothing if the person declines.
 * If it fails, the dialog stays open with what was typed.
 */
export async function ask({ title, verb, tone = "primary", content, act }) {
  const problem = el("p.problem", { role: "alert" })
  const cancel = el("button", { type: "button", onclick: () => dialog.close() }, "Cancel")
  const agree = el(`button.${tone}`, verb)
  const form = el("form", content, problem, el("div.actions", cancel, agree))
  ;(form.querySelector("textarea, input") ?? cancel).autofocus = true
  const { dialog, closed } = open(title, form)
  let [acting, hasDraft] = [undefined, false]
  form.oninput = (event) => (hasDraft ||= event.target.matches("textarea"))
  dialog.oncancel = (event) => {
    if (!hasDraft) return
    event.preventDefault()
    hasDraft = false
    problem.textContent = "Press Escape again to discard what you have typed."
  }
  agree.onclick = (event) => void isSecondClick(event)
  form.onkeydown = (event) => {
    const isTyping = event.target.matches("textarea, input, select") // never from Cancel
    if (isTyping && event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit()
  }
  form.onsubmit = (event) => {
    event.preventDefault()
    if (agree.ariaDisabled) return
    agree.ariaDisabled = "true"
    acting = act().then(
      (result) => {
        dialog.close()
        return result
      },
      (error) => {
        agree.ariaDisabled = null
        problem.replaceChildren(...message(error.message))
        if (!dialog.open) notify(error.message)
      },
    )
  }
  await closed
  return acting
}

/** For what must not be missed, as a notice could be. */
export async function tell(title, texts) {
  const close = el("button.primary", { type: "button", onclick: () => dialog.close() }, "OK")
  const { dialog, closed } = open(title, el("div", texts.map((text) => el("p.text", message(text))), el("div.actions", close)))
  await closed
}

/** Report what was done, with any warnings in the reply. */
export async function report(text, reply) {
  const backups = (reply.deleted_backups ?? []).map((path) => `Deleted the backup ${path}.`)
  const numbers = (reply.summaries ?? []).map((id) => id.replace("mem_", "#")).join(" ")
  const summaries = numbers ? [`These summaries may have retold it, and went too: ${numbers}`] : []
  const warnings = [...summaries, ...backups, ...(reply.warnings ?? [])]
  notify(text)
  if (warnings.length) await tell(text, warnings)
}

export function command(line) {
  const copy = async () => {
    await navigator.clipboard.writeText(line)
    notify("Copied. Run it in a terminal, in this project.")
  }
  return el("div.command", el("code", line), button("Copy", copy))
}
