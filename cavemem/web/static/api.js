// Talking to the REST API, and the page's address, which says what is shown.

const token = new URLSearchParams(location.search).get("token")

export function place() {
  const [page, query] = location.hash.slice(1).split("?")
  return { page: page || "overview", ...Object.fromEntries(new URLSearchParams(query)) }
}

const given = (values) => Object.entries(values).filter(([, value]) => value)

export const href = (page, values = {}) => `#${page}?${new URLSearchParams(given({ project: place().project, ...values }))}`

export async function api(path, values = {}, method = "GET", body = undefined) {
  const query = new URLSearchParams(given({ project: place().project, ...values }))
  const options = { method, headers: { Authorization: `Bearer ${token}` }, body: body && JSON.stringify(body) }
  const reply = await fetch(`/api${path}?${query}`, options).catch(() => {
    throw new Error("The viewer has stopped. Run `cavemem viewer` again.")
  })
  const data = await reply.json()
  if (!reply.ok) throw new Error(data.error)
  return data
}
