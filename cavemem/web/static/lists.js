// A list that loads a page at a time, and that is as long as before after Back or a reload.
import { button } from "./actions.js"
import { api } from "./api.js"
import { el, empty, focusOn } from "./dom.js"
import { keep, kept } from "./place.js"

const PAGE_SIZE = 40
const LARGEST_REQUEST = 1000

/**
 * `load` takes `{ limit, cursor }` and gives `{ items, next }`. An empty list gives `nothing`.
 * Where a page has several lists, each has a `name`.
 */
export async function paged(load, render, nothing, { name = "shown", first = PAGE_SIZE } = {}) {
  const list = el("div.list")
  const more = button("Show more", showMore, "more")
  let cursor

  async function add(limit) {
    const { items, next } = await load({ limit, cursor })
    const nodes = items.map(render)
    list.append(...nodes)
    cursor = next
    return nodes[0]
  }

  async function showMore() {
    focusOn((await add(PAGE_SIZE)) ?? list.lastElementChild) // it is where the button was
    more.hidden = !cursor
    if (list.isConnected) keep({ [name]: list.children.length })
  }

  await add(Math.min(kept()[name] ?? first, LARGEST_REQUEST))
  more.hidden = !cursor
  return list.children.length ? el("div", list, more) : nothing && empty(nothing)
}

/** A `load` for a route whose reply has its items under `field`. */
export const pagesOf = (path, field, values = {}) => async (page) => {
  const reply = await api(path, { ...values, ...page })
  return { items: reply[field], next: reply.next }
}

/** A `load` for items that are at hand. */
export const slicesOf = (all) => ({ limit, cursor = 0 }) =>
  ({ items: all.slice(cursor, cursor + limit), next: cursor + limit < all.length ? cursor + limit : null })
