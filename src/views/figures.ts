import { dollars, integer } from '../basics/numbers.js'
import type { Tokens, Totals } from '../model/schema.js'
import { tokenSum } from '../model/tokens.js'

export const tokenLine = ({ input, output, cache_write, cache_read }: Tokens): string =>
  `${input ?? '?'} in / ${output ?? '?'} out, cache ${cache_write ?? '?'} written / ${cache_read ?? '?'} read`

/** The sum of all four counters, marked if some call's are unknown. */
export function tokenCount({ tokens, calls_without_usage }: Pick<Totals, 'tokens' | 'calls_without_usage'>): string {
  const known = tokenSum(tokens)
  if (calls_without_usage === 0) return integer(known)
  return known > 0 ? `${integer(known)}+?` : '?'
}

/** An amount with its standing, so that an incomplete one never looks whole. */
export function cost({ estimated_cost_usd, cost_status }: Pick<Totals, 'estimated_cost_usd' | 'cost_status'>): string {
  if (cost_status === 'unpriced') return 'unpriced'
  if (estimated_cost_usd === null) return 'no estimate'
  return dollars(estimated_cost_usd) + (cost_status === 'partial' ? ' (partial)' : '')
}
