import type { Session } from '../worker/session.js'
export function track<T>(agent: T, _session: Session): T {
  return agent
}
