import { wallTime } from '../basics/clock.js'
import { digest } from '../basics/hash.js'
import { object, tryParse } from '../basics/json.js'
import type { Span } from '../domain/spans.js'
import type { FailedAttempt } from '../journal/facts.js'
import { isConversation } from '../wire/request.js'
import type { Fault } from '../wire/vendor-fault.js'

export interface SentRequest {
  path: string
  body: string | undefined
}

interface Sender {
  isJudging: boolean
}

/** A request is known by its model and its prompt, since a retry may go to another region, or change its tier or its stream. */
function digestOf({ path, body }: SentRequest): string {
  const fields = object(tryParse(body ?? ''))
  const question = Object.entries(fields).filter(([name]) => isConversation(name))
  return digest(question.length > 0 ? JSON.stringify([fields.model, question]) : (body ?? path))
}

/**
 * The attempts of one execution that a vendor or the account failed. Sending the same request again makes up for one.
 * Any other call does not: the agent went on without an answer that it had asked for.
 */
export class Faults {
  /** Those of every process. */
  readonly attempts = new Map<string, FailedAttempt>()
  private readonly open = new Set<FailedAttempt>()

  /** `publish` hears of each change that this process makes. */
  constructor(private readonly publish: (attempt: FailedAttempt) => void) {}

  /** A later report of the same attempt, once its error has been read, replaces the first. */
  failed({ isJudging }: Sender, request: SentRequest, fault: Fault, sentAt: number): void {
    const attempt = { ...fault, isJudging, request: digestOf(request), from: sentAt, to: null }
    this.change({ ...attempt, to: this.attempts.get(keyOf(attempt))?.to ?? null })
  }

  /** The failed attempt that this request would make up for. */
  retriedBy(request: SentRequest): FailedAttempt | undefined {
    if (this.open.size === 0) return undefined
    const sent = digestOf(request)
    return [...this.open].find((attempt) => attempt.request === sent)
  }

  sending(request: SentRequest): void {
    const retried = this.retriedBy(request)
    if (retried) this.change({ ...retried, to: wallTime() })
  }

  /** For agent SDKs, which retry out of sight, and only say whether the agent got its answer in the end. */
  reportedByAgent(sender: Sender, fault: Fault | undefined): void {
    const now = wallTime()
    for (const attempt of [...this.open]) {
      // When the retry came is not known, so none of the time counts as a wait.
      if (attempt.isJudging === sender.isJudging) this.change({ ...attempt, to: attempt.from })
    }
    if (fault) this.failed(sender, { path: '', body: undefined }, fault, now)
  }

  /** Takes in what this process or another has noted. */
  adopt(attempt: FailedAttempt): void {
    const key = keyOf(attempt)
    const earlier = this.attempts.get(key)
    if (earlier) this.open.delete(earlier)
    this.attempts.set(key, attempt)
    if (attempt.to === null) this.open.add(attempt)
  }

  /** The faults that nothing made up for, latest first. The account's come before all, since the user can mend them. */
  get standing(): FailedAttempt[] {
    const isAccounts = ({ blame }: Fault) => Number(blame === 'account')
    return [...this.open].reverse().sort((a, b) => isAccounts(b) - isAccounts(a))
  }

  /** From each failed attempt to its retry. */
  get waits(): (Fault & Span)[] {
    return [...this.attempts.values()].filter(({ to }) => to !== null)
  }

  private change(attempt: FailedAttempt): void {
    this.adopt(attempt)
    this.publish(attempt)
  }
}

const keyOf = ({ request, from }: FailedAttempt): string => `${request} ${from}`
