import type { StopCause } from '../journal/facts.js'
import { type Attribution, poolFor } from './attribution.js'
import { type Execution, type Stop, stopFor } from './execution.js'
import { meterOf } from './meter.js'

export interface Intent {
  /** The call would reach a vendor. */
  billed: boolean
  /** The call was admitted, and has waited for a connection since. */
  hasTurn?: boolean
}

/** Why a call may not go now. Whatever is in its way also stops its execution. */
export function refusalOf(attribution: Attribution, intent: Intent): Stop | undefined {
  const { execution } = attribution.session
  // Nobody asked us to stop it, and the call may come from a queue that later tests need.
  if (execution.outcome?.timedOut && intent.billed && !execution.stop && !execution.budget) warnOfLateCalls(execution)
  if (!execution.stop && !execution.isGuarded && !attribution.rivals[0]?.budget) return undefined
  for (const call of meterOf(execution).answering) call.chargeIfUnattended()
  const cause = ownCause(attribution, intent) ?? runCause(attribution, intent)
  return cause && refuse(attribution, cause)
}

function warnOfLateCalls({ books, plan }: Execution): void {
  const name = JSON.stringify(plan.test?.identity().name)
  const message = `${name} went on calling a model after it had timed out. A budget, such as max_seconds, stops that.`
  books.warn('calls_after_timeout', message)
}

/** Stops the execution that a call belongs to or, if that is uncertain, those that are waiting for it. */
export function refuse({ session, rivals }: Attribution, cause: StopCause): Stop {
  let stop: Stop | undefined
  for (const execution of rivals.length > 0 ? rivals : [session.execution]) {
    stop = execution.halt(cause)
    execution.windDown()
  }
  return stop ?? stopFor(cause)
}

function ownCause(attribution: Attribution, { hasTurn }: Intent): StopCause | undefined {
  const { session, rivals } = attribution
  if (rivals.length > 0) return poolFor(attribution)?.reached(hasTurn)
  const { stop, plan, budget, deadline, books } = session.execution
  // Calls that hold the last turns may go, although a later one was refused.
  if (stop && !(hasTurn && stop.budget === 'max_turns')) return stop
  if (plan.misconfigured) return { classification: 'failed', message: plan.misconfigured }
  const shared = plan.sharedLimit?.reached()
  if (shared) return shared
  if (!budget || session.isJudging) return undefined
  if (plan.budgets.max_usd !== undefined && Object.keys(books.settings.rates ?? {}).length === 0) {
    const message = 'the budget max_usd needs prices, and there are none. Add a pricing.toml, or use max_tokens'
    return { classification: 'failed', message }
  }
  // Uncertain calls may have used what an ended test had left.
  const ofPool = session.execution.outcome && books.pool.has(budget) ? books.pool.reached(hasTurn) : undefined
  if (ofPool) return ofPool
  const overdue = deadline?.isPast ? budget.exhausted('max_seconds') : undefined
  if (hasTurn) return budget.spendReached() ?? overdue
  return budget.turnsReached() ?? budget.spendReached() ?? overdue ?? budget.exceeded()
}

function runCause({ session }: Attribution, { billed }: Intent): StopCause | undefined {
  const { settings, cap } = session.execution.books
  if (settings.mode === 'plan')
    return { classification: 'interrupted', message: 'no model call is made while planning' }
  if (!billed) return undefined
  if (settings.refuseLive) return { classification: 'failed', message: settings.refuseLive }
  const capped = cap?.refusal()
  if (!capped) return undefined
  cap?.stop(capped)
  return { classification: 'interrupted', message: capped }
}
