// Talking to the REST API.
import { given, place } from "./place.js"

const SLOW = 400 // milliseconds
const VERY_SLOW = 3000
const token = new URLSearchParams(location.search).get("token")
const progress = document.getElementById("progress")
let running = 0
let timers = []

export async function api(path, values = {}, method = "GET", body = undefined) {
  const query = new URLSearchParams(given({ project: place().project, ...values }))
  const options = { method, headers: { Authorization: `Bearer ${token}` }, body: body && JSON.stringify(body) }
  begin()
  try {
    const reply = await fetch(`/api${path}?${query}`, options).catch(() => {
      throw new Error("The viewer has stopped. Run `cavemem viewer` again, and open the address that it prints.")
    })
    if (reply.status === 401) {
      throw new Error("The viewer has been restarted. Open the new address that `cavemem viewer` printed.")
    }
    const data = await reply.json().catch(() => ({ error: "The viewer failed. `cavemem doctor` may say why." }))
    if (!reply.ok) throw Object.assign(new Error(data.error), { status: reply.status })
    return data
  } finally {
    end()
  }
}

function begin() {
  if (running++) return
  const say = (text) => () => Object.assign(progress, { textContent: text, hidden: false })
  timers = [
    setTimeout(say("Working…"), SLOW),
    setTimeout(say("Still working. An import or a repair may be using memory."), VERY_SLOW),
  ]
}

function end() {
  if (--running) return
  timers.forEach(clearTimeout)
  progress.hidden = true
}
