import type { StopCause } from '../journal/facts.js'
import { Budget, type Limit } from './budget.js'

const LIMITS: Limit[] = ['max_turns', 'max_tokens', 'max_usd']
const NO_BUDGET = new Budget({})

/**
 * What the tests of a file have left of their budgets, which is all the room there is for uncertain calls. Tests that
 * have ended are in it too, since such a call may be one that they left to the background.
 */
export class BudgetPool {
  /** Counts the uncertain calls of this process. Another's may have been for tests that this one never heard of. */
  readonly uncertain = new Budget({})
  private readonly members = new Set<Budget>()
  private readonly forgiven = { max_turns: 0, max_tokens: 0, max_usd: 0 }

  /** Takes in a test that may own such a call. One without a budget has room for any number. */
  add(budget = NO_BUDGET): void {
    if (this.members.has(budget)) return
    // A test does not pay for what went past the budgets of those before it.
    for (const limit of LIMITS) {
      if (this.uncertain.usedOf(limit) > 0) this.forgiven[limit] -= Math.min(0, this.leftOf(limit))
    }
    this.members.add(budget)
  }

  /** Why a further call would be past the budget of whichever test it is for. */
  reached(hasTurn = false): StopCause | undefined {
    const budget = LIMITS.find((limit) => !(hasTurn && limit === 'max_turns') && this.leftOf(limit) <= 0)
    if (!budget) return undefined
    const message = `the budget ${budget} has no room for this call, whichever test it is for. It came through code or a process that tests share. Wrap that work in usage.bind, to see which test overspends`
    return { classification: 'budget_exhausted', budget, unchecked: true, message }
  }

  private leftOf(limit: Limit): number {
    let left = 0
    for (const member of this.members) left += member.leftOf(limit)
    // A call that cannot be counted is its test's last.
    if (Number.isFinite(left) && this.uncertain.unknownTo(limit) >= this.members.size) return 0
    return left + this.forgiven[limit] - this.uncertain.usedOf(limit)
  }
}
