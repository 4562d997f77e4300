import { recordsOfAll } from '../../domain/raw.js'
import type { Session, Tokens, UsageRecord } from '../../domain/schema.js'
import { swappedModel } from '../../domain/suite-sides.js'
import { promptSize } from '../../domain/tokens.js'
import { tails } from '../../pricing/model-names.js'
import type { PriceList } from '../../pricing/price-list.js'
import { type CacheRules, cacheRulesFor, USUAL_MINIMUM } from '../../wire/prompt/cache-rules.js'
import { together } from './average.js'
import type { PastCases } from './history.js'
import { AGENT, type KnownSide, NAME } from './sides.js'

/** How much each kind of difference counts against a lender. Another prompt changes tokens more than another model. */
const DISTANCE = { otherTrait: 100, unclearModel: 10, otherModel: 1 }

/** What a side that has not run is taken to use. */
export interface Loan {
  samples: PastCases
  /** The sides whose tokens these are. `null` is the suite as it is. */
  from: (string | null)[]
  /** The models at whose rates they are priced, where those are not the lenders'. */
  models: string[]
  /** Those of them that have no price. */
  unpriced: string[]
  /** Its models are known, and so is what they cache. Otherwise its cost may be far off. */
  isSure: boolean
}

interface Offer {
  lender: KnownSide
  distance: number
  /** The borrower's model for each of the lender's. */
  renames: Map<string, string>
}

/** Takes the tokens of the sides that differ least from it, at the rates of its own models. */
export function borrowFor(side: KnownSide, all: readonly KnownSide[], prices: PriceList): Loan | undefined {
  const offers = all.filter(({ samples }) => samples.size > 0).flatMap((lender) => offerOf(lender, side, prices) ?? [])
  const least = Math.min(...offers.map(({ distance }) => distance))
  const best = offers.filter(({ distance }) => distance === least)
  if (best.length === 0) return undefined

  const servedAs = new Map<string, string>()
  const unpriced = new Set<string>()
  const samples: PastCases = new Map()
  let isCacheKnown = true
  for (const { lender, renames } of best) {
    const reprice = (record: UsageRecord, children: string[]): UsageRecord => {
      const renamed = namesOf(record).find((name) => renames.has(name))
      const asked = renamed ? renames.get(renamed) : (record.swapped_from ?? record.requested_model)
      const model = asked && (swappedModel(side.swaps, asked, children) ?? asked)
      if (!model || model === record.requested_model) return record
      const [from, to] = [cacheRulesFor(record.model ?? ''), cacheRulesFor(model)]
      isCacheKnown &&= showsCaching(record.tokens, from, to)
      const tokens = cachedBy(record.tokens, from, to)
      // Its answers would name a snapshot, and that is the name that `prices import` writes.
      const served = servedAs.get(model) ?? (prices.has(model) ? model : (prices.onlySnapshotOf(model) ?? model))
      servedAs.set(model, served)
      const changed = { ...record, tokens, model: served, requested_model: model, reported_cost_usd: undefined }
      const estimate = prices.estimate(changed)
      if (estimate.priced_as === null) unpriced.add(model)
      const warm = record.steady && {
        ...changed,
        tokens: cachedBy({ ...record.steady, output: tokens.output }, from, to),
      }
      return {
        ...changed,
        ...estimate,
        steady_cost_usd: warm && prices.estimate(warm).estimated_cost_usd,
      }
    }
    for (const [name, { sessions, count, wasCutShort }] of lender.samples) {
      const lent = { sessions: sessions.map((session) => repriced(session, reprice)), count, wasCutShort }
      const earlier = samples.get(name)
      samples.set(name, earlier ? together([earlier, lent]) : lent)
    }
  }
  const isModelKnown = servedAs.size > 0 || best.every(({ renames }) => renames.size > 0)
  const from = best.map(({ lender }) => lender.name)
  return {
    samples,
    from,
    models: [...servedAs.keys()].sort(),
    unpriced: [...unpriced].sort(),
    isSure: isModelKnown && isCacheKnown,
  }
}

/** A server that caches less than its model's minimum, as a local one does, goes by no rules that we know. */
function isBelowMinimum({ cache_read, cache_write }: Tokens, { minimum = USUAL_MINIMUM }: CacheRules): boolean {
  const cached = (cache_read ?? 0) + (cache_write ?? 0)
  return cached > 0 && cached < minimum
}

/** Whether one model's counts tell what another would cache. */
function showsCaching(tokens: Tokens, from: CacheRules, to: CacheRules): boolean {
  if (isBelowMinimum(tokens, from)) return true
  if (to.minimum === undefined) return !tokens.cache_read && !tokens.cache_write
  if (promptSize(tokens) < to.minimum) return true
  // An automatic cache does not show whether the code sets markers.
  if (to.needsMarker && !from.needsMarker) return false
  if (tokens.cache_read || tokens.cache_write) return true
  // The lender may have cached nothing for a reason that the other does not have.
  return from.needsMarker === to.needsMarker && to.minimum >= (from.minimum ?? Infinity)
}

/** The counts with only those cache reads and writes that the other model is sure to have too. */
function cachedBy(tokens: Tokens, from: CacheRules, { needsMarker, minimum = Infinity }: CacheRules): Tokens {
  const cached = (tokens.cache_read ?? 0) + (tokens.cache_write ?? 0)
  if (cached === 0 || isBelowMinimum(tokens, from)) return tokens
  const kept = cached >= minimum && (from.needsMarker || !needsMarker) ? cached : 0
  const cache_read = kept > 0 && (tokens.cache_read ?? 0) >= minimum ? (tokens.cache_read ?? 0) : 0
  const cache_write = from.needsMarker && !needsMarker ? 0 : kept - cache_read
  return { ...tokens, input: promptSize(tokens) - cache_read - cache_write, cache_write, cache_read }
}

/** A trait names a model if the lender called a model of that name. */
function offerOf(lender: KnownSide, side: KnownSide, prices: PriceList): Offer | undefined {
  const renames = new Map<string, string>()
  let distance = 0
  for (const path of new Set([...Object.keys(lender.traits), ...Object.keys(side.traits)])) {
    if (path === NAME) continue
    const model = modelOf(lender, lender.traits[path])
    const own = side.traits[path]
    const differs = lender.traits[path] !== own
    if (model && own) {
      if (differs) distance += DISTANCE.otherModel
      // Where the lender has one model in two roles, its calls do not show which is which.
      if (!renames.has(model)) renames.set(model, own)
      else if (renames.get(model) !== own) distance += DISTANCE.unclearModel
    } else if (differs) {
      // Another agent is another program, whose tokens say nothing.
      if (path === AGENT) return undefined
      distance += DISTANCE.otherTrait
    }
  }
  if (renames.size > 0) return { lender, distance, renames }

  const named = wordsOf(lender).find((word) => modelOf(lender, word))
  const [model, own] = [modelOf(lender, named), wordsOf(side).find((word) => prices.has(word))]
  if (model && own) return { lender, distance, renames: renames.set(model, own) }
  return { lender, distance: distance + DISTANCE.unclearModel, renames }
}

const wordsOf = ({ traits }: KnownSide): string[] => traits[NAME]?.split(/[\s,=+()]+/) ?? []

const calledBySide = new WeakMap<KnownSide, Set<string>>()

/** The model that `text` names among those that the side has called. */
function modelOf(side: KnownSide, text = ''): string | undefined {
  const sessions = () => [...side.samples.values()].flatMap((sample) => sample.sessions)
  const called = calledBySide.get(side) ?? new Set(recordsOfAll(sessions()).flatMap(namesOf))
  calledBySide.set(side, called)
  return tails(text).find((name) => called.has(name))
}

/** The names of the model that the code asked for. */
const namesOf = ({ swapped_from, requested_model, model }: UsageRecord): string[] =>
  (swapped_from ? [swapped_from] : [requested_model, model]).flatMap((name) => (name ? tails(name) : []))

/** Judges keep their models. */
function repriced<S extends Session>(
  session: S,
  reprice: (record: UsageRecord, children: string[]) => UsageRecord,
  around: string[] = [],
): S {
  if (session.role === 'judge') return session
  return {
    ...session,
    records: session.records.map((record) => reprice(record, around)),
    children: session.children.map((child) => repriced(child, reprice, [child.name, ...around])),
  }
}
