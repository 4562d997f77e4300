import { integer } from '../../../basics/numbers.js'
import type { Execution } from '../../../meter/execution.js'

/** The wait after a 429 that names none. */
const DEFAULT_WAIT_MS = 1000
/** A vendor that asks for more has run out of a quota for the hour or the day. */
const LONGEST_WAIT_MS = 5 * 60_000
/** Each wait after which nothing got through is twice as long as the one before. */
const MOST_FRUITLESS_WAITS = 6
/** Waits shorter than this cost too little to give up over. */
const NOTABLE_WAIT_MS = 4000
/** Limits are by the minute. A retry that was held for longer might run into its client's own timeout. */
const LONGEST_HOLD_MS = 60_000
/** Starts are spaced this much wider than the vendor was seen to allow. */
const HEADROOM = 1.15
/** One short stretch between two waits is a poor measure, so it widens the gap by this factor at most. */
const MOST_WIDENING = 2
/** Slowing down does not help against 429s that come at random, so the gap stays within this many of their waits. */
const WIDEST_GAP_IN_WAITS = 6
/** Each execution in a row that gets through shortens the gap by this much more than the one before. */
const RECOVERY_STEP = 0.0005

/** Some vendors say with a 429 that the credit is used up, and no wait mends that. */
const NO_CREDIT = 'credit'

/** Why a failed call left an execution without a result: the vendor, the account, or its credit. */
export function lossOf({ outcome, faults }: Execution): string | undefined {
  if (outcome?.missing === 'account') return faults.standing[0]?.name === '429' ? NO_CREDIT : 'account'
  return outcome?.missing === 'vendor' ? 'vendor' : undefined
}

/**
 * Says when an experiment may start an execution. After a 429 it starts none until the vendor's `retry-after`, halves
 * its lanes and, if executions are lost, spaces its starts at the rate that got through. It widens again while no 429 comes.
 * All times are in milliseconds.
 */
export class Lanes {
  /** Why waiting longer is of no use. */
  hopeless: string | undefined
  private width: number
  private running = 0
  /** Between two starts. */
  private gap = 0
  private widestGap = 0
  private lastStart = Number.NEGATIVE_INFINITY
  /** From a 429 until the next start. Further 429s in that time are no news. */
  private isWaiting = false
  private resumeAt = 0
  private resumedAt: number
  private fruitlessWaits = 0
  /** Executions that got their answers: in all, and since the last wait. */
  private gotThrough = 0
  private streak = 0
  /** An execution was lost since the last wait. */
  private hasLost = false
  private nextRetryAt = 0
  private retryGap = 0
  /** Retries since an execution last got through. */
  private retries = 0
  /** An execution was lost for want of credit, and none has got through since. A client that retries hides that from its first 429s. */
  private lacksCredit = false

  constructor(
    private readonly concurrency: number,
    private readonly beganAt: number,
  ) {
    this.width = concurrency
    this.resumedAt = beganAt
  }

  /** How long until the next may start. It is infinite while every lane is taken. */
  waitAt(now: number): number {
    if (this.running >= this.width) return Number.POSITIVE_INFINITY
    return Math.max(0, this.resumeAt - now, this.lastStart + this.gap - now)
  }

  started(now: number): void {
    this.running++
    this.lastStart = now
    if (this.isWaiting) this.resume(now)
  }

  /** `lostTo` is who kept it from its answers, if anyone did. */
  ended(lostTo: string | undefined): void {
    this.running--
    if (lostTo === NO_CREDIT) this.forgetRejections()
    // A test that asked nothing has used none of the vendor's limit, so the next need not wait for a gap after it.
    if (lostTo === 'no_call') this.lastStart = Number.NEGATIVE_INFINITY
    if (lostTo === 'vendor') this.hasLost = true
    if (lostTo !== undefined) return
    this.lacksCredit = false
    this.gotThrough++
    this.streak++
    this.retries = 0
    this.fruitlessWaits = 0
    this.gap *= Math.max(0, 1 - this.streak * RECOVERY_STEP)
    if (this.streak % this.width === 0) this.width = Math.min(this.concurrency, this.width + 1)
  }

  rejected(now: number, retryAfter = DEFAULT_WAIT_MS): void {
    if (this.lacksCredit) return
    if (!this.isWaiting) this.width = Math.ceil(this.width / 2)
    this.isWaiting = true
    this.widestGap = Math.max(this.widestGap, retryAfter * WIDEST_GAP_IN_WAITS)
    this.retryGap = Math.min(retryAfter, DEFAULT_WAIT_MS) * HEADROOM
    // A vendor that names a long wait means it, and one that names a short one may not.
    const backOff = Math.min(Math.max(1, retryAfter), DEFAULT_WAIT_MS) * 2 ** this.fruitlessWaits
    const wait = Math.min(Math.max(retryAfter, backOff), LONGEST_WAIT_MS)
    this.resumeAt = Math.max(this.resumeAt, now + wait)
    if (retryAfter > LONGEST_WAIT_MS) {
      this.hopeless = `asks for a wait of ${integer(Math.ceil(retryAfter / 60_000))} minutes`
    } else if (this.fruitlessWaits >= MOST_FRUITLESS_WAITS && wait >= NOTABLE_WAIT_MS) {
      this.hopeless = `let nothing through after ${this.fruitlessWaits} waits`
    }
  }

  /** Gives a client's retry its place in a queue, as the time to wait. Sent all at once, most would be rejected again. */
  queueRetry(now: number): number {
    if (this.lacksCredit) return 0
    const turn = Math.min(Math.max(now, this.nextRetryAt), now + LONGEST_HOLD_MS)
    // Once as many have been tried in vain as there are executions, the vendor has understated the wait.
    const isInVain = ++this.retries > this.running
    this.nextRetryAt = turn + this.retryGap * (isInVain ? this.retries : 1)
    this.resumeAt = Math.max(this.resumeAt, turn + this.retryGap)
    return turn - now
  }

  private resume(now: number): void {
    // While retries make up for the 429s, the waits are enough. And a loss at the very start shows no rate.
    if (this.hasLost && this.gotThrough >= this.concurrency && this.streak > 0) {
      const overall = (now - this.beganAt) / this.gotThrough
      // A vendor lets a burst through at first, which makes the overall rate look higher than it is.
      const lately = Math.min((now - this.resumedAt) / this.streak, this.gap * MOST_WIDENING)
      this.gap = Math.min(Math.max(overall, lately) * HEADROOM, this.widestGap)
    }
    this.hasLost = false
    this.fruitlessWaits++
    this.resumedAt = now
    this.streak = 0
    this.isWaiting = false
  }

  private forgetRejections(): void {
    this.lacksCredit = true
    this.nextRetryAt = 0
    this.retries = 0
    this.width = this.concurrency
    this.gap = 0
    this.resumeAt = 0
    this.fruitlessWaits = 0
    this.isWaiting = false
  }
}
