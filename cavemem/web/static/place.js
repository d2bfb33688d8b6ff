// The page's address says what is shown. Its entry in the history keeps how far the reader had got.

export const given = (values) => Object.entries(values).filter(([, value]) => value || value === 0)

export function place() {
  const [page, query] = location.hash.slice(1).split("?")
  return { ...Object.fromEntries(new URLSearchParams(query)), page: page || "tasks" }
}

export function href(page, values = {}) {
  const project = values.project || place().project
  return `#${page}?${new URLSearchParams(given({ ...values, project }))}`
}

export const kept = () => history.state ?? {}
export const keep = (values) => history.replaceState({ ...kept(), ...values }, "")

/** Show the page again with fresh data, at the same place. */
export const refresh = () => dispatchEvent(new Event("refresh"))

/** The same, but the page follows the node with this key to wherever it is then. */
export const follow = (key) => dispatchEvent(new CustomEvent("refresh", { detail: key }))

/** The address's dates are the reader's own, like those on the page. */
export const midnight = (date) => date && new Date(`${date}T00:00`).toISOString()
