import { type Rule, rules } from '../basics/fields.js'

/** Limits on one execution, its children included. Past one, no further model call leaves. */
export interface Budgets {
  /** Model calls. Those that the vendor rejected do not count. */
  max_turns?: number
  /** Wall time. Calls in flight are aborted. */
  max_seconds?: number
  /** The sum of all four counters. */
  max_tokens?: number
  /** Estimated US dollars. Every model that is called needs a price. */
  max_usd?: number
}

/** A cap on the whole run, shared by all its processes. */
export interface RunBudget {
  /** The sum of all four counters over live calls. It needs no prices and cannot drift. */
  max_tokens?: number
  /** Estimated US dollars. Every model that is called needs a price. */
  max_usd?: number
}

export const budgetRules: Record<keyof Budgets, Rule> = {
  max_turns: rules.count,
  max_seconds: rules.positive,
  max_tokens: rules.count,
  max_usd: rules.amount,
}

/** The inner limits win, key by key. */
export function mergeBudgets(outer: Budgets = {}, inner: Budgets = {}): Budgets {
  const given = Object.entries(inner ?? {}).filter(([, limit]) => limit != null)
  return { ...outer, ...Object.fromEntries(given) }
}

/** Time between `max_seconds` and the timeout that must not pre-empt it. */
export const timeoutFor = (maxSeconds: number): number => Math.ceil(maxSeconds * 1000) + 2000

export const hasLimit = ({ max_turns, max_seconds, max_tokens, max_usd }: Budgets): boolean =>
  (max_turns ?? max_seconds ?? max_tokens ?? max_usd) !== undefined
