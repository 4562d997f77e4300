import type { Grades } from '../domain/grades.js'
import type { Failure, Missing } from '../domain/schema.js'
import { timeCovered } from '../domain/spans.js'
import type { Outcome, StopCause, TimedOut } from '../journal/facts.js'
import { type Fault, isBadKey } from '../wire/vendor-fault.js'
import type { ExecutionClock } from './execution-clock.js'
import type { Faults } from './faults.js'

/** What the test itself made of an execution. */
export type TestResult = 'passed' | 'failed' | 'skipped' | 'interrupted'

export interface Thrown {
  failure: Failure
  message: string
}

/** What happened in an execution, and may have decided its result in the place of its own code. */
interface Course {
  readonly plan: { isBackground?: boolean }
  /** It is one side's in an `ab`, or under `compare`. */
  readonly isCompared: boolean
  readonly clock: ExecutionClock
  readonly grades: Grades
  stop: StopCause | undefined
  badScore: Thrown | undefined
  judgeThrew: boolean
}

type Result = Omit<Outcome, 'durationMs'>

export function outcomeOf(verdict: TestResult, thrown: Thrown | undefined, course: Course, faults?: Faults): Outcome {
  const { stop, clock, plan } = course
  const { durationMs } = clock
  const waits = faults?.waits ?? []
  const limit = limitReached(stop, thrown)
  const waitedMostly = limit !== undefined && timeCovered(waits) > durationMs / 2
  const standing = [...(faults?.standing ?? []), ...(waitedMostly ? waits.slice(-1) : [])]

  const result = stop ? stopped(stop, thrown, standing[0]) : ranToItsEnd(verdict, thrown, course, standing)
  if (limit) result.timedOut = { limit, ms: clock.limitMs(limit), missing: result.missing }
  if (!plan.isBackground) result.latencyMs = clock.latencyMs(waits.filter(({ name }) => name === '429'))
  // Replay ends it at once, and the recording may have no time for the call that it was waiting for.
  if (stop?.asRecorded && !result.missing) result.latencyMs = stop.asRecorded.ms
  return Object.assign(result, { durationMs })
}

function limitReached(stop: StopCause | undefined, thrown: Thrown | undefined): TimedOut['limit'] | undefined {
  if (stop) return stop.budget === 'max_seconds' ? stop.budget : stop.asRecorded?.limit
  return thrown?.failure.kind === 'timeout' ? 'timeout' : undefined
}

/** A failure is the side's own only if nothing else explains it. */
function ranToItsEnd(verdict: TestResult, thrown: Thrown | undefined, course: Course, standing: Fault[]): Result {
  const [fault] = standing
  const { badScore, judgeThrew, clock } = course
  if (verdict === 'interrupted') return { classification: verdict, missing: verdict }
  if (verdict === 'skipped') return { classification: verdict }
  if (verdict === 'passed') return passed(course, standing)

  const { kind, location = null } = thrown?.failure ?? {}
  if (fault) return lost(fault.blame, { kind: 'vendor', name: fault.name, location }, thrown?.message)
  if (badScore) return lost('judge', { ...badScore.failure, kind: 'score' }, badScore.message)
  if (thrown && ((kind === 'error' && judgeThrew) || (kind === 'timeout' && clock.isJudging))) {
    return lost('judge', { ...thrown.failure, kind: 'judge' }, thrown.message)
  }
  return { classification: 'failed', failure: thrown?.failure, failureMessage: thrown?.message }
}

/** An agent that swallows a vendor's error passes. It would be graded on an answer that it did not get, and look cheap. */
function passed({ grades, isCompared }: Course, standing: Fault[]): Result {
  const classification = 'passed'
  const real = standing.filter(({ isStaged }) => !isStaged || grades.scores)
  // If only some sides have a bad key, the comparison sees that.
  const outage = real.find(({ name }) => !isBadKey(name))
  const fault = outage ?? real[0]
  if (!fault) return { classification }
  if (grades.scores || (isCompared && outage)) return { classification, missing: fault.blame }
  return { classification, failedCall: fault.name }
}

/** A stop outranks the test's own verdict. */
function stopped(stop: StopCause, thrown: Thrown | undefined, fault: Fault | undefined): Result {
  const { classification, budget, message, asRecorded } = stop
  if (classification === 'skipped') return { classification }
  if (classification === 'interrupted') return { classification, missing: classification }
  const location = thrown?.failure.location ?? null
  if (asRecorded?.missing) {
    const kind = asRecorded.missing === 'judge' ? 'judge' : 'vendor'
    return lost(asRecorded.missing, { kind, name: 'timeout', location }, message)
  }
  if (asRecorded && !budget) {
    return { classification, failure: { kind: 'timeout', name: 'Error', location }, failureMessage: message }
  }
  if (budget === 'max_seconds' && fault)
    return lost(fault.blame, { kind: 'vendor', name: fault.name, location }, message)
  if (budget) {
    // A call that broke counts against the budget, which may then refuse its retry.
    const missing = stop.unchecked ? 'interrupted' : fault?.blame
    return {
      classification,
      budget,
      missing,
      failure: { kind: 'budget', name: budget, location },
      failureMessage: message,
    }
  }
  // Any other stop is a fault in the set-up, such as a missing price file.
  const failure: Failure = { kind: stop.replayMiss ? 'replay_miss' : 'error', name: 'Error', location }
  return { classification, missing: stop.replayMiss ? 'recording' : 'interrupted', failure, failureMessage: message }
}

function lost(missing: Missing, failure: Failure, failureMessage: string | undefined): Result {
  return { classification: 'infra_error', missing, failure, failureMessage }
}
