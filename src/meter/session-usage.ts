import type { UsageRecord } from '../domain/schema.js'
import type { Entry, Session } from './execution.js'
import { meterOf } from './meter.js'

/** The priced records, children included, in the order they started. `wanted` can leave out some calls. */
export function callsIn(session: Session, wanted?: (entry: Entry) => boolean): UsageRecord[] {
  const { prices, profiler } = meterOf(session.execution)
  const calls = session
    .entries()
    .filter((entry) => wanted?.(entry) ?? true)
    .flatMap(({ records }) => records.map((record) => ({ ...record, ...prices.estimate(record) })))
  // With calls left out, conversations would have holes.
  if (!wanted) profiler?.describe(calls)
  return calls
}
