// What agents and models have proposed.
import { button, report } from "../actions.js"
import { api } from "../api.js"
import { badge, counted, el, empty, heading, quotations, recordLink, time } from "../dom.js"
import { href } from "../place.js"
import { askToForget, leave, marks } from "../records.js"

const CONFLICT = 409

export async function review({ all_projects }) {
  const { proposals, elsewhere } = await api("/proposals", { all_projects })
  const all = el("a", { href: href("review", { all_projects: "true" }) }, "Review all projects")
  const cards = proposals.map((proposal) => proposalCard(proposal, Boolean(all_projects)))
  return [
    heading("Review", "Proposed by an agent or a model. No session is told of these until you confirm them."),
    elsewhere && el("p.callout", `Other projects have ${counted(elsewhere, "pending record")}. `, all),
    cards.length ? el("div.list", cards) : empty(elsewhere ? "Nothing awaits review in this project." : "Nothing awaits review."),
  ]
}

function proposalCard({ record, proposer, quotes, replaces, overtaken_by: newer, project, ref }, withProject) {
  const where = ref ? { project: ref } : {}

  async function done(reply, text) {
    const said = reply.outdated ?? text
    leave(node, said)
    dispatchEvent(new Event("reviewed"))
    await report(said, reply)
  }

  /** It may have been decided elsewhere since this page was loaded. */
  const decide = (route, values) =>
    api(`/records/${record.id}/${route}`, where, "POST", { ...values, only_if_pending: true }).catch((error) => {
      if (error.status !== CONFLICT) throw error
      return { outdated: error.message }
    })

  async function confirm() {
    await done(await decide("review", { action: "confirm" }), `#${record.id} is confirmed.`)
  }

  async function useAnyway() {
    await done(await decide("restore"), `#${record.id} is confirmed, in place of the newer one.`)
  }

  async function reject() {
    const reply = await askToForget(record, "Reject", () => decide("review", { action: "reject" }))
    if (reply) await done(reply, `#${record.id} is rejected.`)
  }

  const rival = (lead) => (other) =>
    el("div.callout", el("p", lead(other), recordLink(other.id, ref), ":"), el("blockquote", other.content))
  const whose = (other) => (other.author ? `${other.author}'s ` : other.origin === "user" ? "your own " : "")
  const actions = [newer.length ? button("Use this instead", useAnyway) : button("Confirm", confirm, "primary"), button("Reject", reject)]
  const node = el("article.card", { key: `proposal ${record.uuid}` },
    el("div.meta", marks(record), withProject && project && badge(`in ${project}`, "accent"), recordLink(record.id, ref),
      el("span", `proposed by ${proposer}`), record.sessions && el("span", `seen in ${counted(record.sessions, "session")}`),
      time(record.ts), el("div.actions", actions)),
    el("p.text", record.content),
    quotations(quotes, ref),
    record.everywhere && el("p.callout", "This is global: once confirmed, sessions in every project are told of it."),
    replaces.map(rival((other) => `It would replace ${whose(other)}${other.kind} `)),
    newer.map(rival((other) => `It has been overtaken by ${whose(other) || "the "}newer ${other.kind} `)))
  return node
}
