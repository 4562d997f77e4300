/** How an exchange ended. `unsent` and `withdrawn` never reached the vendor: one by a fault, one by the caller's wish. */
export type CallEnding = 'complete' | 'abandoned' | 'network_error' | 'unsent' | 'withdrawn'

/** What a transport knows of an exchange that did not reach its end. */
export interface Break {
  /** The request may have left. */
  sent: boolean
  /** The caller stopped it, as far as the transport can tell apart from the error. */
  byCaller?: boolean
  error?: unknown
}

export function endingOf({ sent, byCaller, error }: Break): CallEnding {
  if (hasCause(error, neverConnected)) return 'unsent'
  const givenUp = byCaller || hasCause(error, isGivingUp)
  if (!sent) return givenUp ? 'withdrawn' : 'unsent'
  return givenUp ? 'abandoned' : 'network_error'
}

type Cause = NodeJS.ErrnoException & { errors?: unknown[] }

const NO_CONNECTION =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|ERR_TLS_|ERR_SSL_WRONG|UNABLE_TO_)|CERT/
const DEEPEST_CAUSE = 4

/** No connection was made, so nothing can have been billed. */
const neverConnected = ({ code, syscall }: Cause): boolean => syscall === 'connect' || NO_CONNECTION.test(String(code))

/** A client's timeout counts as the caller giving up, and not as a vendor's fault. Many SDKs show it only as an abort. */
const isGivingUp = ({ name }: Cause): boolean => /^(Abort|(Headers|Body)?Timeout)Error$/.test(name)

function hasCause(error: unknown, matches: (cause: Cause) => boolean, depth = 0): boolean {
  if (typeof error !== 'object' || error === null || depth > DEEPEST_CAUSE) return false
  const { cause, errors } = error as Cause
  return matches(error as Cause) || hasCause(cause ?? errors?.[0], matches, depth + 1)
}
