import { groupBy } from '../basics/groups.js'
import { compareText } from '../basics/text.js'
import type { RawRecord } from '../model/raw.js'
import type { UsageRecord } from '../model/schema.js'
import { promptSize } from '../model/tokens.js'
import { priceNames } from './model-names.js'
import { UNKNOWN_MODEL } from './names.js'
import type { PriceList } from './price-list.js'
import { TOKEN_RATES } from './units.js'

const RATE_ORDER = [...TOKEN_RATES, 'web_search'] as const

/** A model without an entry, and what its calls need of one. */
export interface UnpricedModel {
  /** The best name for its entry. */
  name: string
  /** Every name under which an entry would price all its calls, best first. */
  names: string[]
  rates: Set<(typeof RATE_ORDER)[number]>
  longestPrompt: number
}

/** Groups records that have no price by the entry that they need, in the order of the names. */
export function unpricedModels(records: readonly RawRecord[]): UnpricedModel[] {
  const byPair = groupBy(records, (record) => `${record.model}\n${record.requested_model}`)
  const models = new Map<string, UnpricedModel>()
  for (const group of byPair.values()) {
    const names = priceNames(group[0].model, group[0].requested_model)
    const name = names[0] ?? UNKNOWN_MODEL
    const model = models.get(name) ?? { name, names, rates: new Set(['input', 'output']), longestPrompt: 0 }
    model.names = model.names.filter((each) => names.includes(each))
    models.set(name, model)
    for (const record of group) addNeeds(model, record)
  }
  return [...models.values()].sort((a, b) => compareText(a.name, b.name))
}

function addNeeds(model: UnpricedModel, { tokens, cache_write_1h = 0, web_searches }: RawRecord): void {
  if ((tokens.cache_write ?? 0) > cache_write_1h) model.rates.add('cache_write')
  if (cache_write_1h > 0) model.rates.add('cache_write_1h')
  if (tokens.cache_read) model.rates.add('cache_read')
  if (web_searches) model.rates.add('web_search')
  model.longestPrompt = Math.max(model.longestPrompt, promptSize(tokens))
}

/** The named models that a saved run really called, and that neither it nor `prices` has an entry for. */
export function stillUnpriced(records: readonly UsageRecord[], prices: PriceList): UnpricedModel[] {
  const lacking = records.filter(
    (record) => record.origin !== 'mock' && record.priced_as === null && prices.estimate(record).priced_as === null,
  )
  return unpricedModels(lacking).filter(({ name }) => name !== UNKNOWN_MODEL)
}

/** An entry to fill in, with every rate that the model's calls needed. */
export function priceLine({ name, rates }: UnpricedModel): string {
  const blanks = RATE_ORDER.filter((rate) => rates.has(rate)).map((rate) => `${rate} = ?`)
  return `${JSON.stringify(name)} = { ${blanks.join(', ')} }`
}
