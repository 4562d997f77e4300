import type { RawExecution, RawSession } from '../domain/raw.js'
import type { Failure, Missing } from '../domain/schema.js'
import { isVendorFault } from '../wire/vendor-fault.js'

/** A failure in words, for where its message is not at hand. */
export function failureText({ kind, name }: Failure): string {
  switch (kind) {
    case 'assertion':
      return 'an assertion failed'
    case 'timeout':
      return 'timed out'
    case 'budget':
      return `exhausted the budget ${name}`
    case 'vendor':
      return `a call failed at the vendor (${name})`
    case 'replay_miss':
      return 'a call had no recording'
    case 'judge':
      return `the judge gave no grade (${name})`
    case 'score':
      return 'the test gave a bad score'
    case 'error':
      return `threw ${name}`
  }
}

const CAUSES: Record<Missing, string> = {
  vendor: 'the vendor failed a call',
  account: 'the vendor turned down the account. Check its key and its credit',
  judge: 'the grading failed',
  recording: 'a call had no recording',
  interrupted: 'the execution was stopped',
  file: 'its file failed afterwards, in a hook or on an unhandled error, and did not on another side',
  no_call: 'it made no call where another side did, so its answer may have come from a cache',
  unchecked: 'a later test that may check its answer did not finish, or failed without showing for which answer',
}

export const rejectedStatuses = ({ rejected = [], children }: RawSession): number[] => [
  ...rejected.map(({ status }) => status),
  ...children.flatMap(rejectedStatuses),
]

/** What else is known of why an execution did not pass, or does not count. It names a culprit only if one was seen. */
export function failureNote(execution: RawExecution): string | undefined {
  const { failure, missing } = execution
  if (missing) {
    const status = failure?.kind === 'vendor' ? ` (${failure.name})` : ''
    return `Counted as missing${status}: ${CAUSES[missing]}.`
  }
  if (failure?.kind !== 'error') return undefined
  const status = rejectedStatuses(execution).findLast((each) => !isVendorFault(each))
  return status === undefined ? undefined : `Before that, the vendor rejected a request with status ${status}.`
}
