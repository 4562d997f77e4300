import { groupBy } from '../../basics/groups.js'
import type { CacheBreak, FixName, IfFixed, UsageRecord } from '../../domain/schema.js'
import type { PriceList } from '../../pricing/price-list.js'
import { sum } from '../../stats/intervals.js'
import { savingOf, type Waste } from './waste.js'

/** Fixes are offered together only if that saves this many times what they save apart. */
const WORTH_COMBINING = 1.25

const KINDS: Partial<Record<FixName, CacheBreak['kind']>> = {
  model: 'model',
  order: 'tools',
  tools: 'tools',
  system: 'system',
  option: 'messages',
  messages: 'messages',
  wait: 'expired',
  marker: 'not_requested',
}

/** What the fixes for the cache would save on each of a run's live calls. */
export function cacheWaste(records: readonly UsageRecord[], prices: PriceList): Waste[] {
  const predictions = records.flatMap((record) =>
    (record.if_fixed ?? [])
      .filter(({ fixes }) => fixes.every((fix) => fix in KINDS))
      .map((fixed) => ({ record, fixed })),
  )
  const predicted = [...groupBy(predictions, ({ fixed }) => fixed.agent).values()].flatMap((own) =>
    ofAgent(own, prices),
  )
  return [...predicted, ...records.flatMap(withoutPrediction)]
}

function ofAgent(predictions: readonly { record: UsageRecord; fixed: IfFixed }[], prices: PriceList): Waste[] {
  const sets = [...groupBy(predictions, ({ fixed }) => fixed.fixes.join()).values()].map((own) => {
    const { fixes, agent } = own[0].fixed
    const advice = adviceFor(
      fixes,
      own.map(({ record }) => record),
    )
    const waste = own.map(({ record, fixed }) => {
      const tokens = (fixed.tokens.cache_read ?? 0) - (record.tokens.cache_read ?? 0)
      return { ...advice, record, tokens, usd: savingOf(record, fixed, prices), agent }
    })
    const isPriced = waste.every(({ usd }) => usd !== null)
    return {
      fixes,
      code: advice.code,
      waste,
      gain: sum(waste.map(({ usd, tokens }) => (isPriced ? (usd ?? 0) : tokens))),
    }
  })
  const single = sets.filter(({ fixes }) => fixes.length === 1)
  const apart = sum(single.map(({ gain }) => Math.max(0, gain)))
  const combined = sets.filter(({ fixes, gain }) => fixes.length > 1 && gain > apart * WORTH_COMBINING)
  const offered = [...combined, ...single.filter(({ code }) => code !== combined[0]?.code)]
  return offered.flatMap(({ waste }) => waste)
}

/** Evidence from before savings were predicted has only the break. */
function withoutPrediction(record: UsageRecord): Waste[] {
  const { cache_break: broken, if_fixed } = record
  if (!broken || if_fixed) return []
  const fix =
    broken.change === 'option'
      ? 'option'
      : (Object.keys(KINDS) as FixName[]).findLast((each) => KINDS[each] === broken.kind)
  return fix ? [{ ...adviceFor([fix], [record]), record, tokens: broken.tokens, usd: null }] : []
}

function adviceFor(fixes: readonly FixName[], records: readonly UsageRecord[]): Pick<Waste, 'code' | 'message'> {
  const causes = fixes.length > 1 ? fixes.filter((fix) => fix !== 'marker') : fixes
  const sentences = fixes.map((fix) => sentenceFor(fix, records))
  if (fixes.length > 1) sentences.push('The saving needs all of this.')
  return {
    code: `cache_${causes.length === 1 ? KINDS[causes[0] as FixName] : 'several'}`,
    message: sentences.join(' '),
  }
}

function sentenceFor(fix: FixName, records: readonly UsageRecord[]): string {
  switch (fix) {
    case 'model':
      return 'The cache broke because the model changed within a conversation. Keep a conversation on its first model.'
    case 'system':
      return 'The cache broke because the system prompt changed. Move what varies, such as a time, into the newest message, after any cache marker.'
    case 'order':
      return 'The cache broke because the order of the tools changed. Sort them.'
    case 'tools':
      return 'The cache broke because the tool list changed. Send the same definitions in every call.'
    case 'option': {
      const name =
        records.find(({ cache_break }) => cache_break?.change === 'option')?.cache_break?.name ??
        'tool_choice or thinking'
      return `The cache broke because ${name} changed. Keep it the same within a conversation.`
    }
    case 'messages':
      return 'The cache broke because earlier messages were edited or removed. Only append to the history.'
    case 'wait':
      return 'The cache expired between two calls. Shorten the wait. A longer lifetime would also do, but can cost more to write.'
    default:
      return markerAdvice(records)
  }
}

function markerAdvice(records: readonly UsageRecord[]): string {
  const writes = records.some(({ tokens }) => tokens.cache_write)
  const cause = writes
    ? 'No cache marker ends the prefix that calls share'
    : 'Caching was never asked for, although calls repeat a long prefix'
  const converses = records.some(({ if_fixed }) => if_fixed?.some(({ newest }) => newest))
  const where = converses
    ? 'on the system prompt and on the newest message'
    : 'on the system prompt, and on the last block after it that calls share, such as a document'
  return `${cause}. Put a cache marker, such as cache_control, ${where}.`
}
