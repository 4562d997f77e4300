import { endingOf } from '../../wire/ending.js'
import { refusalAnswer } from '../../wire/refusal.js'
import { vendorAt } from '../../wire/vendor-hosts.js'
import { PLACEHOLDER } from '../../wire/vendor-variables.js'
import type { Capture } from '../capture.js'
import { localResponse } from '../local-response.js'
import type { FetchArguments } from './fetch-arguments.js'

// In replay, a request that is no model call goes out with a placeholder for its key. It cannot be refused beforehand,
// since a mock or a local server may be there to answer it. So the vendor's rejection is given its cause instead.

const CAUSE = 'Replay puts a placeholder in place of your key, so the vendor cannot answer it either'

const notRecorded = ({ method, url }: FetchArguments): string =>
  `${method} ${url.pathname} is no model call, and such a request is not recorded. Mock it, or skip the test in replay.`

/** A stub's response may have no `clone`, and node-fetch's copy stalls until the original is read. */
const canBeCopied = (response: Response | undefined): boolean => typeof response?.body?.getReader === 'function'

export async function explainingRejection(
  capture: Capture,
  args: FetchArguments,
  sent: Promise<Response>,
): Promise<Response> {
  const { url } = args
  const hasPlaceholder = () => [url.search, ...args.headers.values()].some((text) => text.includes(PLACEHOLDER))
  const refusal = (said = '') => refusalAnswer(`quickstarted: ${notRecorded(args)}\n${CAUSE}${said && `: ${said}`}`)
  const vendor = vendorAt(url.host)
  let response: Response
  try {
    response = await sent
  } catch (error) {
    if (vendor && endingOf({ sent: true, error }) === 'unsent' && hasPlaceholder()) return localResponse(refusal(), url)
    throw error
  }
  if (!canBeCopied(response)) return response
  const { status } = response
  const isRejected = status === 401 || status === 403 || (status === 400 && vendor === 'gemini')
  if (!isRejected || !hasPlaceholder() || capture.servers.isMetered(url.host)) return response
  const said = await response.clone().text()
  // A wrapper of ours further in may have explained it already.
  return said.includes(CAUSE) ? response : localResponse({ ...refusal(said), status }, url)
}
