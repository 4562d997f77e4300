import { dollars, integer, plural } from '../basics/numbers.js'
import type { Tokens, Totals } from '../domain/schema.js'
import { COUNTERS, promptSize, tokenSum } from '../domain/tokens.js'

type Calls = Pick<Totals, 'calls' | 'unmetered'>

export const callsSeen = ({ calls, unmetered = 0 }: Calls): number => calls - unmetered

/** A figure of which only a part is known. */
export const atLeast = (known: number, format = integer): string => (known > 0 ? `${format(known)}+?` : '?')

/** The calls that were seen, marked if a process may have made more. */
export const callCount = (totals: Calls): string =>
  totals.unmetered ? atLeast(callsSeen(totals)) : integer(totals.calls)

export const callsText = (totals: Calls, noun = 'call'): string =>
  totals.unmetered ? `${callCount(totals)} ${noun}s` : plural(totals.calls, noun)

/** Totals, or the record of one call. */
type Counted = Pick<Totals, 'tokens'> & { calls_without_usage?: number }

/** A number of tokens among those of `counted`, marked if some of its calls have no counts. */
export function countIn(
  { calls_without_usage }: Omit<Counted, 'tokens'>,
  count: number | null,
  format = integer,
): string {
  return count === null || calls_without_usage ? atLeast(count ?? 0, format) : format(count)
}

export const promptCount = (tokens: Tokens): string => (tokens.input === null ? '?' : integer(promptSize(tokens)))

export const tokenCount = (counted: Counted): string => countIn(counted, tokenSum(counted.tokens))

export const counterCells = (counted: Counted, format = integer): string[] =>
  COUNTERS.map((counter) => countIn(counted, counted.tokens[counter], format))

export function tokenLine(counted: Counted): string {
  const [input, output, written, read] = counterCells(counted, String)
  return `${input} in / ${output} out, cache ${written} written / ${read} read`
}

const PARTIAL = { higher: 'partial', lower: 'partial, too high', either: 'partial, too high or too low' }

/** A cost in dollars, marked if it is partial, or the reason why there is none. */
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
