import type { StopCause } from '../journal/facts.js'
import { Budget, LIMITS, type Limit } from './budget.js'

/**
 * What the tests of a file have left of their budgets, which is all the room there is for uncertain calls. Tests that
 * have ended are in it too, since such a call may be one that they left to the background.
 */
export class BudgetPool {
  /** Counts the uncertain calls of this process. Another's may have been for tests that this one never heard of. */
  readonly uncertain = new Budget({})
  private readonly members = new Set<Budget | undefined>()
  /** A running sum, since a file may have thousands of tests. */
  private readonly room = { max_turns: 0, max_tokens: 0, max_usd: 0 }

  /** Takes in a test that may own such a call. One without a budget has room for any number. */
  add(budget: Budget | undefined): void {
    if (this.members.has(budget)) return
    this.members.add(budget)
    // A test does not pay for what went past the budgets of those before it.
    for (const limit of LIMITS) this.room[limit] = Math.max(this.room[limit], this.uncertain.usedOf(limit))
    const member = budget ?? new Budget({})
    member.addTo(this.room)
  }

  has(budget: Budget): boolean {
    return this.members.has(budget)
  }

  /** Why a further call would be past the budget of whichever test it is for. */
  reached(hasTurn = false): StopCause | undefined {
    const budget = LIMITS.find((limit) => !(hasTurn && limit === 'max_turns') && this.isUsedUp(limit))
    if (!budget) return undefined
    const message = `the budget ${budget} has no room for this call, whichever test it is for. It came through code or a process that tests share. Wrap that work in usage.bind, to see which test overspends`
    return { classification: 'budget_exhausted', budget, unchecked: true, message }
  }

  private isUsedUp(limit: Limit): boolean {
    const { room, uncertain, members } = this
    if (!Number.isFinite(room[limit])) return false
    // A call that cannot be counted is its test's last.
    return uncertain.usedOf(limit) >= room[limit] || uncertain.unknownTo(limit) >= members.size
  }
}
