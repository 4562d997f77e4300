import { groupBy } from '../../basics/groups.js'
import { shellWord } from '../../basics/text.js'
import type { UsageRecord } from '../../domain/schema.js'
import type { PriceList } from '../../pricing/price-list.js'
import { sum } from '../../stats/intervals.js'
import { CallCosts } from '../call-costs.js'
import type { Waste } from './waste.js'

/** Of a test's cost. Few other parts of a bill reach it. */
const LARGE_SHARE = 1 / 3
/** Shorter answers leave little to cut, whatever their share. */
const LONG_ANSWER = 200

/** Models whose output is a large part of what these calls cost. What a change would save, only an experiment can say. */
export function dearOutput(records: readonly UsageRecord[], isSide: boolean, prices: PriceList): Waste[] {
  const priced = records.filter(({ estimated_cost_usd }) => estimated_cost_usd)
  const bill = sum(priced.map(({ estimated_cost_usd }) => estimated_cost_usd ?? 0))
  const byModel = groupBy(priced, ({ requested_model, model }) => requested_model ?? model)
  return [...byModel].flatMap(([model, own]) => {
    const output = sum(own.map(({ tokens }) => tokens.output ?? 0))
    if (model === null || output < LONG_ANSWER * own.length) return []
    if (sum(own.map((record) => new CallCosts(record, prices).output)) < bill * LARGE_SHARE) return []

    const reasons = sum(own.map(({ reasoning_tokens = 0 }) => reasoning_tokens)) > output / 2
    const cause = reasons
      ? `Reasoning by ${model} is a large part of the cost. Try a lower effort`
      : `The output of ${model} is a large part of the cost. Ask for shorter answers`
    const trial = isSide
      ? 'add a side with a cheaper model.'
      : `test a cheaper model: quickstarted compare --swap ${shellWord(`${model}=CHEAPER`)}`
    const message = `${cause}, or ${trial}`
    return own.map((record) => ({
      code: reasons ? 'reasoning' : 'output',
      message,
      record,
      tokens: record.tokens.output ?? 0,
      usd: null,
    }))
  })
}
