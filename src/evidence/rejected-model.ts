import { type RawSession, splitRecords } from '../domain/raw.js'
import type { Rejection } from '../domain/schema.js'
import { isVendorFault } from '../wire/vendor-fault.js'

export const ownRejections = ({ rejected = [], children }: RawSession): Rejection[] => [
  ...rejected,
  ...children.filter(({ role }) => role !== 'judge').flatMap(ownRejections),
]

/** As "404 from gpt-6", if a model rejected the agent's request and answered no later one. */
export function rejectedModelIn(execution: RawSession): string | undefined {
  const rejections = ownRejections(execution)
  if (rejections.length === 0) return undefined
  const { own } = splitRecords(execution)
  const wasMadeUpFor = ({ model, started_at }: Rejection) =>
    own.some((each) => each.requested_model === model && (each.started_at ?? '') >= started_at)
  const found = rejections.find(
    (each) => each.model && !each.staged && !isVendorFault(each.status) && !wasMadeUpFor(each),
  )
  return found && `${found.status} from ${found.model}`
}
