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
  if (neverConnected(error)) return 'unsent'
  const { name } = (error ?? {}) as Partial<Error>
  // A caller's own timeout says that the vendor was too slow.
  const givenUp = name !== 'TimeoutError' && (byCaller || name === 'AbortError')
  if (!sent) return givenUp ? 'withdrawn' : 'unsent'
  return givenUp ? 'abandoned' : 'network_error'
}

const NO_CONNECTION =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|ERR_TLS_|ERR_SSL_WRONG|UNABLE_TO_)|CERT/
const DEEPEST_CAUSE = 4

/** Whether an error shows that no connection was made, so that nothing can have been billed. */
function neverConnected(error: unknown, depth = 0): boolean {
  if (typeof error !== 'object' || error === null || depth > DEEPEST_CAUSE) return false
  const { code, syscall, cause, errors } = error as NodeJS.ErrnoException & { errors?: unknown[] }
  return syscall === 'connect' || NO_CONNECTION.test(String(code)) || neverConnected(cause ?? errors?.[0], depth + 1)
}
