import { type RawExecution, type RawSession, splitRecords } from '../domain/raw.js'
import type { Rejection } from '../domain/schema.js'
import { isVendorFault } from '../wire/vendor-fault.js'

const ownRejections = ({ rejected = [], children }: RawSession): Rejection[] => [
  ...rejected,
  ...children.filter(({ role }) => role !== 'judge').flatMap(ownRejections),
]

/** As "404 from gpt-6", if a model rejected the agent's request and never answered it. */
export function rejectedModelIn(execution: RawExecution): string | undefined {
  const hasAnswered = (model: string) => splitRecords(execution).own.some((each) => each.requested_model === model)
  const found = ownRejections(execution).find(
    ({ status, model, staged }) => model && !staged && !isVendorFault(status) && !hasAnswered(model),
  )
  return found && `${found.status} from ${found.model}`
}
