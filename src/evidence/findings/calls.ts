import type { UsageRecord } from '../../domain/schema.js'
import { promptSize, tokenSum } from '../../domain/tokens.js'
import type { PriceList } from '../../pricing/price-list.js'
import { CallCosts } from '../call-costs.js'
import type { Waste } from './waste.js'

// Each vendor's word for an answer that reached the limit on output.
const CUT_OFF = /^(length|max_tokens|max_output_tokens|model_length|limit)$/i

export const reachedOutputLimit = ({ finish_reason, api }: UsageRecord): boolean =>
  finish_reason === 'incomplete' ? api?.startsWith('gemini') === true : CUT_OFF.test(finish_reason ?? '')

/** One of the two calls must still pay for the prompt in full, so the fix saves the other's prompt and the first answer. */
function costOfAskingTwice(record: UsageRecord, read: number, prices: PriceList): number | null {
  // The cost that the answer reports is of the whole call, and would cast doubt on the price of each part.
  const costs = new CallCosts({ ...record, reported_cost_usd: undefined }, prices)
  const cached = read > 0 ? read * costs.rate('cache_read') : 0
  const fresh = costs.of({ tokens: Math.max(0, promptSize(record.tokens) - read) })
  return costs.complete ? costs.output + costs.fees + cached + fresh : null
}

/** Calls that bought nothing. */
export function wastedCalls(records: readonly UsageRecord[], prices: PriceList): Waste[] {
  return records.flatMap((record): Waste | [] => {
    const tokens = tokenSum(record.tokens)
    if (record.repeated) {
      const message = 'The same request is sent more than once in one execution. Keep its first answer.'
      const usd = record.cost_status === 'complete' ? record.estimated_cost_usd : null
      return { code: 'repeated_request', message, record, tokens, usd }
    }
    // A classifier asks for one token on purpose.
    if (!reachedOutputLimit(record) || (record.tokens.output ?? 0) <= 1) return []
    if (record.asked_again) {
      const message = 'An answer was cut off at the token limit, and then asked for again. Start with the higher limit.'
      const usd = costOfAskingTwice(record, record.asked_again.cache_read, prices)
      return { code: 'cut_off', message, record, tokens, usd }
    }
    const message = 'An answer was cut off at the token limit. Raise the limit, or ask for a shorter answer.'
    return { code: 'cut_off', message, record, tokens: record.tokens.output ?? 0, usd: null }
  })
}
