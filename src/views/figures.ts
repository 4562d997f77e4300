import { dollars, integer, plural } from '../basics/numbers.js'
import type { Tokens, Totals } from '../domain/schema.js'
import { tokenSum } from '../domain/tokens.js'

export const tokenLine = ({ input, output, cache_write, cache_read }: Tokens): string =>
  `${input ?? '?'} in / ${output ?? '?'} out, cache ${cache_write ?? '?'} written / ${cache_read ?? '?'} read`

type Calls = Pick<Totals, 'calls' | 'unmetered'>

export const callsSeen = ({ calls, unmetered = 0 }: Calls): number => calls - unmetered

const atLeast = (known: number): string => (known > 0 ? `${integer(known)}+?` : '?')

/** The calls that were seen, marked if a process may have made more. */
export const callCount = (totals: Calls): string =>
  totals.unmetered ? atLeast(callsSeen(totals)) : integer(totals.calls)

export const callsText = (totals: Calls, noun = 'call'): string =>
  totals.unmetered ? `${callCount(totals)} ${noun}s` : plural(totals.calls, noun)

/** The sum of all four counters, marked if some call's are unknown. */
export function tokenCount({ tokens, calls_without_usage }: Pick<Totals, 'tokens' | 'calls_without_usage'>): string {
  const known = tokenSum(tokens)
  return calls_without_usage === 0 ? integer(known) : atLeast(known)
}

const PARTIAL = { higher: 'partial', lower: 'partial, too high', either: 'partial, too high or too low' }

/** An amount with its standing, so that an incomplete one never looks whole. */
export function cost(figure: Pick<Totals, 'estimated_cost_usd' | 'cost_status' | 'true_cost'>): string {
  const { estimated_cost_usd, cost_status, true_cost = 'higher' } = figure
  if (cost_status === 'unpriced') return 'unpriced'
  if (estimated_cost_usd === null) return 'no estimate'
  return dollars(estimated_cost_usd) + (cost_status === 'partial' ? ` (${PARTIAL[true_cost]})` : '')
}

/** The first `most` names with commas between them, and a count of the rest. */
export function someOf(names: readonly string[], most: number): string {
  const more = names.length > most ? ` and ${integer(names.length - most)} more` : ''
  return names.slice(0, most).join(', ') + more
}
