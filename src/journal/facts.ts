import type { Budgets } from '../domain/budgets.js'
import type { Score } from '../domain/grades.js'
import type { ExecutionIdentity, Position } from '../domain/identity.js'
import type { RawRecord, RawTest } from '../domain/raw.js'
import type { Classification, Failure, Missing, Rejection, Session, Test, Tokens } from '../domain/schema.js'
import type { Span } from '../domain/spans.js'
import type { TurnFact } from '../domain/turn.js'
import type { Fault } from '../wire/vendor-fault.js'

/** Unique within a journal. Its owner numbers its keys, and other processes put their own name in theirs. */
export type Key = number | string

/** Why an execution may make no further call. */
export interface StopCause {
  classification: Classification
  message: string
  budget?: keyof Budgets
  replayMiss?: boolean
  /** The budget was not used up, but could not be checked. */
  unchecked?: boolean
  /** The recording that it plays ran out of time here. */
  asRecorded?: TimedOut
}

/** A fault in the set-up, such as a missing price, says nothing of a side, and would stop every execution to come. */
export function isFaultOfSetUp({ classification, replayMiss, asRecorded, unchecked }: StopCause): boolean {
  return unchecked === true || (classification === 'failed' && !replayMiss && !asRecorded)
}

/** The limit on time that an execution ran into. */
export interface TimedOut {
  limit: 'timeout' | 'max_seconds'
  ms: number
  /** Who is to blame, if the side is not. */
  missing?: Missing
}

export interface Outcome {
  classification: Classification
  budget?: keyof Budgets
  durationMs: number
  latencyMs?: number
  missing?: Missing
  failedCall?: string
  timedOut?: TimedOut
  failure?: Failure
  /** It can quote a completion, so it never reaches the evidence. */
  failureMessage?: string
}

/** Time that is not the agent's own: a judge runs, or a call waits for its turn. */
export interface Pause extends Span {
  id: string
  kind: 'judge' | 'wait'
}

/** `replayed` is when a replayed call was really made, or `null` if its recording does not say. */
export type ClockChange = { countsFrom: number } | { pause: Pause } | { replayed: Span | null }

/** An attempt at a call that failed through no fault of its request. Its span lasts until the request is sent again. */
export interface FailedAttempt extends Fault, Span {
  /** A digest of the request. */
  request: string
  isJudging: boolean
}

/** What a call counts for while it is under way, on the high side. */
export interface Reservation {
  id: number
  /** The process that makes the call. */
  pid: number
  since: number
  tokens: number
  nanoUsd: number
}

/** What guards need to know about a call, beside its records. */
export interface CallNotes {
  /** What is charged in place of counts that are missing. */
  estimate?: Tokens
  reserved?: Reservation
  /** It only stands for calls that may be under way, and takes no turn. */
  placeholder?: boolean
  /** It may be another execution's, so it counts in no single budget. */
  uncertain?: boolean
  /** Its records were replaced, as by `usage.record`, so capture must leave them alone. */
  replaced?: boolean
  /** The request that a server of this run was handling when it made this call. */
  madeFor?: Key
  /** A server of this run made a call of its own while it handled this request. */
  forwarded?: boolean
  /** Its host, if a server may have made it for a request that we cannot name. */
  relayedTo?: string
  /** It was sent to a server of this run. */
  toOwnServer?: boolean
}

export type ChildFact = [kind: 'child', key: Key, parent: Key, name: string, role?: Session['role']]

/** A later one with the same key replaces this one. An empty list takes the call back. */
export type UsageFact = [kind: 'usage', key: Key, session: Key, records: readonly RawRecord[], notes?: CallNotes]

/** All that another process needs to make calls for an execution. */
export interface SharedExecution {
  identity: ExecutionIdentity
  budgets: Budgets
  isBackground: boolean
  misconfigured?: string
  timeoutMs?: number
  /** What had happened in it before it was shared. */
  history: Fact[]
}

/** An agent SDK has told whose call it was, and what it counts in Copilot's own unit. */
type MoveFact = [kind: 'moved', call: Key, session: Key, premiumRequests?: number]

/** What is noted about a session, or about the execution whose root it is. */
export type SessionFact =
  | [kind: 'stop', execution: Key, cause: StopCause]
  | [kind: 'clock', execution: Key, change: ClockChange]
  | [kind: 'vendor', execution: Key, attempt: FailedAttempt]
  // One of its calls may have been booked elsewhere.
  | [kind: 'doubt', execution: Key]
  // A call in the context of another, which was cut short, was made and answered while it ran.
  | [kind: 'beside', execution: Key, cutShort: Key]
  // Its case is one of several with equal inputs.
  | [kind: 'input', execution: Key, digest: string]
  // The test gave an answer to keep, which earns it a place in the evidence.
  | [kind: 'output', execution: Key]
  | [kind: 'score', execution: Key, score: Score]
  // The key of its answer in the transcripts.
  | [kind: 'transcript', execution: Key, key: string]
  | [kind: 'end', execution: Key, outcome: Outcome]
  | [kind: 'rejected', session: Key, rejection: Rejection]
  // It names a possible cause of a failure, and is given only if an execution of that session's test fails.
  | [kind: 'warning_if_failed', session: Key, code: string, message: string]

/** What is noted about the file and its tests, and what begins an execution. */
export type FileFact =
  // It opens each line that is not the owner's.
  | [kind: 'by', writer: string]
  | [kind: 'file', file: string, project: string]
  | [kind: 'turn', turn: TurnFact]
  | [kind: 'test', key: Key, taskId: string, name: string, occurrence: number, sides?: string[]]
  | [kind: 'experiment', test: Key, experiment: Test['experiment']]
  | [kind: 'standing', test: Key, standing: RawTest['standing']]
  | [kind: 'outcome', test: Key, outcome: Test['outcome']]
  | [kind: 'execution', key: Key, test: Key, position: Position, startedAt: number]
  | [kind: 'outside', key: Key, fixture?: string]
  | [kind: 'shared', execution: Key, description: SharedExecution]
  | [kind: 'warning', code: string, message: string]
  | [kind: 'cache_hit']
  | [kind: 'only']

/** What the processes of a run note about one test file. Each line of a journal is a JSON list of these. */
export type Fact = FileFact | SessionFact | ChildFact | UsageFact | MoveFact

/** The name of the journal of global setups and of what they start. */
export const GLOBAL_JOURNAL = 'main'

export const JOURNAL_SUFFIX = '.jsonl'

/** Exists in a run's folder for as long as the main process will read what is written there. */
export const OPEN_MARKER = 'open'

/** The key in a test file's `meta` for lines that the disk refused. */
export const UNSAVED_LINES = 'quickstarted_unsaved'

export interface Journal {
  readonly name: string
  nextKey(): Key
  /** Queues a fact. It is safe only after `flush`. */
  add(fact: Fact): void
  flush(): void
  /** For facts that are no spend, and can go with the next write. */
  flushSoon(): void
  close(): void
  /** Why a new call could not be counted, if it could not. */
  whyClosed(): string | undefined
  /** Flushes, starts to follow what other processes add, and gives the place where the next line will be. */
  follow(): number
  /** What other processes have added since the last look. With `beforeOwn`, only what precedes our latest line. */
  news(beforeOwn?: boolean): Fact[]
}

/** For code that runs without the reporter or the plugin, where nothing is saved. */
export function unsavedJournal(): Journal {
  let keys = 0
  return {
    name: '',
    nextKey: () => ++keys,
    add() {},
    flush() {},
    flushSoon() {},
    close() {},
    whyClosed: () => undefined,
    follow: () => 0,
    news: () => [],
  }
}
