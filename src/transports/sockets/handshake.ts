import type { Scope } from '../../context/host.js'
import type { Session } from '../../meter/execution.js'
import { renameFor } from '../../meter/swap.js'
import { pathnameOf } from '../../wire/request.js'
import { MODEL_IN_QUERY, modelInQuery, socketProtocolAt } from '../../wire/sockets.js'
import type { Capture } from '../capture.js'

/** A socket's `url` still names the model from before the swap, so the one that replaced it is kept here. */
const swapped = new WeakMap<Session, Map<string, string>>()

/** The path with which a WebSocket is to be opened. Realtime APIs name their model in it. */
export function swapInHandshake(capture: Capture, host: string, path: string, scope: Scope | undefined): string {
  const from = modelInQuery(path)
  // A socket to a server of this run stays as it is: the one which that server opens to the vendor is swapped.
  if (!from || !socketProtocolAt(pathnameOf(path)) || capture.servers.isMetered(host)) return path
  const attribution = capture.attribute(scope)
  const to = renameFor(attribution)?.(from)
  if (!to) return path
  swapped.set(attribution.session, (swapped.get(attribution.session) ?? new Map()).set(from, to))
  return path.replace(MODEL_IN_QUERY, () => encodeURIComponent(to))
}

/** The model that took the place of `from` when this session opened a socket. */
export const swappedInHandshake = (session: Session, from: string): string | undefined =>
  swapped.get(session)?.get(from)
