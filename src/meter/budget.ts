import { dollars, integer, plural } from '../basics/numbers.js'
import type { Budgets } from '../domain/budgets.js'
import { fromNano, toNano } from '../domain/tally.js'
import type { Reservation, StopCause } from '../journal/facts.js'
import { CallsUnderWay } from './calls-under-way.js'
import { type Charge, NO_CHARGE } from './charge.js'

export const LIMITS = ['max_turns', 'max_tokens', 'max_usd'] as const
export type Limit = (typeof LIMITS)[number]

/** What one execution, or one experiment, has used, against its limits on turns, tokens and dollars. */
export class Budget {
  private readonly used = { ...NO_CHARGE }
  private readonly doubtful = new Set<Charge>()
  private uncounted = 0
  private readonly underWay = new CallsUnderWay()
  private readonly sums: Record<Limit, number>[] = []

  constructor(private readonly limits: Budgets) {}

  get limitsSpend(): boolean {
    return (this.limits.max_tokens ?? this.limits.max_usd) !== undefined
  }

  /** Counts a call's charge or, with a sign of -1, takes it back. */
  count(charge: Charge, sign: 1 | -1): void {
    const { used } = this
    this.countInSums(-1)
    used.turns += sign * charge.turns
    used.tokens += sign * charge.tokens
    used.nanoUsd += sign * charge.nanoUsd
    used.estimatedTokens += sign * charge.estimatedTokens
    used.estimatedNanoUsd += sign * charge.estimatedNanoUsd
    this.countInSums(1)
    if (charge.uncounted) this.uncounted += sign
    if (sign < 0) {
      this.doubtful.delete(charge)
      if (charge.reserved) this.underWay.remove(charge.reserved.id)
    } else {
      if (charge.uncounted || charge.unpriced) this.doubtful.add(charge)
      if (charge.reserved) this.underWay.add(charge.reserved)
    }
  }

  /** Estimates included, and dollars in billionths. */
  usedOf(limit: Limit): number {
    const { turns, tokens, estimatedTokens, nanoUsd, estimatedNanoUsd } = this.used
    if (limit === 'max_turns') return turns
    return limit === 'max_tokens' ? tokens + estimatedTokens : nanoUsd + estimatedNanoUsd
  }

  leftOf(limit: Limit): number {
    const most = this.limits[limit]
    if (most === undefined) return Number.POSITIVE_INFINITY
    return Math.max(0, (limit === 'max_usd' ? toNano(most) : most) - this.usedOf(limit))
  }

  /** The number of calls that cannot be counted against this limit. */
  unknownTo(limit: Limit): number {
    if (limit === 'max_turns') return 0
    return limit === 'max_usd' ? this.doubtful.size : this.uncounted
  }

  /** Adds what it has left to `sum`, and keeps that up to date. */
  addTo(sum: Record<Limit, number>): void {
    for (const limit of LIMITS) sum[limit] += this.leftOf(limit)
    this.sums.push(sum)
  }

  /** Whether a call must wait for those under way. */
  crowdsOut(call: Reservation): boolean {
    const spent = { tokens: this.usedOf('max_tokens'), nanoUsd: this.usedOf('max_usd') }
    return this.underWay.crowdOut(call, spent, this.limits)
  }

  /** Why there is no turn left for a further call. */
  turnsReached(): StopCause | undefined {
    return this.leftOf('max_turns') === 0 ? this.exhausted('max_turns') : undefined
  }

  /** The limit on tokens or dollars that has nothing left. */
  get usedUp(): 'max_tokens' | 'max_usd' | undefined {
    if (this.leftOf('max_tokens') === 0) return 'max_tokens'
    return this.leftOf('max_usd') === 0 ? 'max_usd' : undefined
  }

  /** Why a further call must not add tokens or dollars. */
  spendReached(): StopCause | undefined {
    const { max_tokens, max_usd } = this.limits
    if (this.usedUp) return this.exhausted(this.usedUp)
    if (max_tokens !== undefined) return this.doubtAbout('max_tokens', 'uncounted')
    if (max_usd !== undefined) return this.doubtAbout('max_usd', 'uncounted')
    return undefined
  }

  /** Why the execution has failed its budgets already, whether or not it makes a further call. */
  exceeded(): StopCause | undefined {
    const { max_tokens, max_usd } = this.limits
    const { tokens, nanoUsd } = this.used
    if (this.isOverbooked) return this.exhausted('max_turns')
    if (max_tokens !== undefined && tokens > max_tokens) return this.exhausted('max_tokens')
    if (max_usd === undefined) return undefined
    return nanoUsd > toNano(max_usd) ? this.exhausted('max_usd') : this.doubtAbout('max_usd', 'unpriced')
  }

  /** More turns are booked than there are, as when two processes claim the last one at once. */
  get isOverbooked(): boolean {
    return this.used.turns > (this.limits.max_turns ?? Number.POSITIVE_INFINITY)
  }

  exhausted(budget: keyof Budgets): StopCause {
    const { turns, tokens, nanoUsd, estimatedTokens } = this.used
    const amount = budget === 'max_usd' ? dollars(fromNano(nanoUsd)) : `${integer(tokens)} tokens`
    const estimated =
      estimatedTokens > 0 ? `, and an estimated ${integer(estimatedTokens)} tokens that were not reported` : ''
    const { count } = this.underWay
    const toCome = count > 0 ? `, with ${integer(count)} still under way and not in that figure` : ''
    const message = `the budget ${budget} = ${this.limits[budget]} is exhausted, after ${plural(turns, 'model call')} and ${amount}${estimated}${toCome}`
    return { classification: 'budget_exhausted', budget, message }
  }

  private countInSums(sign: 1 | -1): void {
    for (const sum of this.sums) {
      for (const limit of LIMITS) if (Number.isFinite(sum[limit])) sum[limit] += sign * this.leftOf(limit)
    }
  }

  private doubtAbout(budget: keyof Budgets, kind: 'uncounted' | 'unpriced'): StopCause | undefined {
    for (const charge of this.doubtful) {
      if (!charge[kind]) continue
      return {
        classification: 'budget_exhausted',
        budget,
        unchecked: true,
        message: `the budget ${budget} cannot be kept: ${charge[kind]}`,
      }
    }
    return undefined
  }
}
