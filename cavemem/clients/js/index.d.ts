export interface Options {
  /** A folder in the project; by default the working directory. */
  cwd?: string
}

export interface RememberOptions extends Options {
  /** Such as "decision" or "preference"; by default "note". */
  type?: string
  /** The record supersedes what stands on this topic. */
  topic?: string
  /** Make it hold in every project. */
  global?: boolean
}

export interface Hit {
  id: string
  kind: string
  ts: string
  text: string
  score: number
  tokens_added: number
  recovery_handle: string
  status?: "pending" | "resolved"
  superseded_by?: number
  stale?: true
}

/** Store text for later sessions. Rejects if it holds a secret. */
export function remember(text: string, options?: RememberOptions): Promise<{ id: string; supersedes?: string[] }>

/** What really matches; no hits rather than a guess. */
export function recall(query: string, limit?: number, options?: Options): Promise<{ hits: Hit[]; basis: "inferred" }>

/** A record's text, exactly as it is stored. */
export function recover(handle: string, options?: Options): Promise<{ text: string }>

/** Delete a record for good. */
export function forget(id: string | number, options?: Options): Promise<{ forgotten: string[] }>
