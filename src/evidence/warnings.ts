import { groupBy } from '../basics/groups.js'
import { dollars, integer, plural } from '../basics/numbers.js'
import { compareText } from '../basics/text.js'
import { gapAdvice } from '../domain/gaps.js'
import { recordsOf } from '../domain/raw.js'
import type { Evidence, Execution, Test, UsageRecord, Warning } from '../domain/schema.js'
import { totalsOf } from '../domain/tally.js'
import { lacksUsage, promptSize } from '../domain/tokens.js'
import { UNKNOWN_VENDOR } from '../pricing/billers.js'
import { COSTS_DIFFER } from '../pricing/estimate.js'
import { PRICE_FILE, UNKNOWN_MODEL } from '../pricing/names.js'
import type { PriceList } from '../pricing/price-list.js'
import { completedLine, priceLine, type UnpricedModel, unpricedModels } from '../pricing/unpriced.js'
import { unevenCache } from './comparison/uneven-cache.js'
import { COMPARE } from './join-turns.js'

const DERIVED = [
  'unpriced_model',
  'missing_usage',
  'partial_cost',
  'mixed_models',
  'unmetered_process',
  'uneven_cache',
  'unused_entry',
] as const
type Derived = Warning & { code: (typeof DERIVED)[number] }

/** Vendors that charge more for long prompts start at this size or above. */
const LONG_PROMPT = 128_000

/** The warnings that were noted during the run, and fresh ones for what the records and rates show. */
export function warningsFor(evidence: Evidence, records: readonly UsageRecord[], prices: PriceList): Warning[] {
  const dropped: string[] = [...DERIVED]
  // Bun lacks many of Node's hooks, and its own warning says what that means.
  if (evidence.warnings.some(({ code }) => code === 'bun')) dropped.push('missing_hook')
  const noted = evidence.warnings.filter(({ code }) => !dropped.includes(code))
  // A mock's answer has no bill to get right.
  const real = records.filter(({ origin, usage_gap }) => origin !== 'mock' && usage_gap !== 'unmetered')
  const unpriced = unpricedModels(real.filter(({ priced_as }) => priced_as === null))
  const all = [
    ...noted,
    ...unmeteredWarnings(records),
    ...recordWarnings(real, evidence),
    ...lackingRateWarnings(real, evidence),
    ...unpriced.map((model) => unpricedWarning(model, evidence, prices)),
    ...unusedEntryWarnings(real, evidence, prices),
    ...evidence.tests.flatMap(mixedModels),
    ...evidence.tests.flatMap((test) => unevenCache(test) ?? []).map((message) => ({ code: 'uneven_cache', message })),
  ]
  return [...new Map(all.map((warning) => [warning.message, warning])).values()]
}

/** One warning for the whole run. A record that names no program comes with a warning of its own. */
function unmeteredWarnings(records: readonly UsageRecord[]): Derived[] {
  const named = records.flatMap(({ usage_gap, process }) => (usage_gap === 'unmetered' && process) || [])
  const programs = [...new Set(named)].sort()
  if (programs.length === 0) return []
  const lines = [
    'What an unmetered program spends escapes the totals, budgets and the run cap.',
    'Watch the programs that call a model with usage.env() or proxy: true, and list the others in the options:',
    `ignoreProcesses: ${JSON.stringify(programs).replaceAll('","', '", "')}`,
  ]
  return [{ code: 'unmetered_process', message: lines.join('\n') }]
}

function unpricedWarning(model: UnpricedModel, { pricing }: Evidence, prices: PriceList): Derived {
  const code = 'unpriced_model'
  if (model.name === UNKNOWN_MODEL) {
    const message =
      'Some calls name no model, so they have no price. Give usage.record a model, or set the agent option.'
    return { code, message }
  }
  const file = pricing?.source ?? `a new ${PRICE_FILE}`
  const unit = pricing?.per_tokens === undefined ? 'million tokens' : plural(pricing.per_tokens, 'token')
  const line = priceLine(model, prices)
  const searches = line.includes('web_search') ? ' (web_search: per thousand searches)' : ''
  const biller = model.vendor === UNKNOWN_VENDOR ? 'a proxy or a local server' : model.vendor
  const lines = [
    `${model.name} has no price${prices.has(model.name) ? ` from ${biller}` : ''}. Use quickstarted prices import, or fill in its US dollars per ${unit}${searches} under [models] in ${file}:`,
    line,
  ]
  const longestPrompt = model.records.reduce((most, { tokens }) => Math.max(most, promptSize(tokens)), 0)
  if (longestPrompt > LONG_PROMPT) {
    lines.push(`Its longest prompt had ${integer(longestPrompt)} tokens. If that costs more, add long_context.`)
  }
  return { code, message: lines.join('\n') }
}

/** `prices import` writes a snapshot's name, which comes before the name under which a user adds a rate of their own. */
function unusedEntryWarnings(records: readonly UsageRecord[], { pricing }: Evidence, prices: PriceList): Derived[] {
  const rates = pricing?.rates ?? {}
  const imported = records.filter(({ priced_as }) => priced_as !== null && rates[priced_as]?.vendor)
  return [...groupBy(imported, ({ requested_model }) => requested_model)].flatMap(([model, [record]]) => {
    const [usedName, ownName] = [record.priced_as ?? '', prices.estimate({ ...record, model }).priced_as ?? '']
    const [used, own] = [rates[usedName], prices.ratesOf(ownName)]
    if (!used || !own || own.vendor || (own.input === used.input && own.output === used.output)) return []
    const message = `Calls to ${model} were priced as ${JSON.stringify(usedName)}, which comes before your entry ${JSON.stringify(ownName)} in ${pricing?.source}. Delete the one that is wrong.`
    return { code: 'unused_entry', message }
  })
}

const LACKS_RATE = /^no .+ rate$/
const WAYS = { higher: 'may be higher', lower: 'is lower', either: 'may be higher or lower' }

/** One warning for each entry that lacks rates, with the line to put in its place. */
function lackingRateWarnings(records: readonly UsageRecord[], { pricing }: Evidence): Derived[] {
  const lacksRate = (note: string) => LACKS_RATE.test(note)
  const lacking = records.filter(({ cost_notes }) => cost_notes?.some(lacksRate))
  return [...groupBy(lacking, ({ priced_as }) => priced_as ?? '')].flatMap(([name, own]) => {
    const entry = pricing?.rates[name]
    if (!entry) return []
    const notes = new Set(own.flatMap(({ cost_notes = [] }) => cost_notes.filter(lacksRate)))
    const way = WAYS[asIfBilled(own).true_cost ?? 'higher']
    const line = completedLine(own, name, entry, pricing.per_tokens)
    const factors = /(?:regional|tiers = \{.*) = \?/.test(line)
      ? ' A tier or a region takes a factor, such as 0.5 or 1.1.'
      : ''
    const message =
      `${plural(own.length, 'call')} to ${own[0].model ?? name} priced only in part: ${[...notes].sort().join(', ')}. ` +
      `The true cost ${way}.${factors} Complete ${JSON.stringify(name)} in ${pricing.source}:\n${line}`
    return { code: 'partial_cost', message }
  })
}

const asIfBilled = (records: UsageRecord[]) => totalsOf(records.map((record) => ({ ...record, origin: 'live' })))

/** One warning for each model and cause. */
function recordWarnings(records: readonly UsageRecord[], { pricing }: Evidence): Derived[] {
  const groups = new Map<string, { code: Derived['code']; records: UsageRecord[] }>()
  const add = (code: Derived['code'], text: string, record: UsageRecord) => {
    if (!groups.get(text)?.records.push(record)) groups.set(text, { code, records: [record] })
  }
  for (const record of records) {
    if (lacksUsage(record.tokens)) {
      add('missing_usage', `to ${record.model ?? UNKNOWN_MODEL} without usage: ${gapAdvice(record)}.`, record)
    }
    for (const note of record.cost_notes ?? []) {
      if (LACKS_RATE.test(note)) continue
      const entry = `${JSON.stringify(record.priced_as)} in ${pricing?.source}`
      add('partial_cost', `to ${record.model ?? record.priced_as} ${explain(note, entry, record)}`, record)
    }
  }
  return [...groups]
    .sort(([a], [b]) => compareText(a, b))
    .map(([text, group]) => {
      const sums = text.includes(NOT_AS_REPORTED) ? ` ${bothCosts(group.records)}` : ''
      return { code: group.code, message: `${plural(group.records.length, 'call')} ${text}${sums}` }
    })
}

const NOT_AS_REPORTED = 'with a reported cost that is not the estimate'

function explain(note: string, entry: string, record: UsageRecord): string {
  if (note.startsWith(COSTS_DIFFER)) return `${NOT_AS_REPORTED}. Check ${entry} against the vendor's bill.`
  const opening = `priced only in part: ${note}.`
  if (note.startsWith('the answer ended')) return `${opening} Cause: ${gapAdvice(record)}.`
  return `${opening} The vendor's bill has the exact cost.`
}

function bothCosts(records: UsageRecord[]): string {
  const totals = asIfBilled(records)
  return `Reported: ${dollars(totals.reported_cost_usd ?? 0)}. Estimated: ${dollars(totals.estimated_cost_usd ?? 0)}.`
}

function mixedModels(test: Test): Derived[] {
  return (test.sides ?? []).flatMap((side) => {
    const own = test.executions.filter((execution) => execution.side === side)
    const answersOf = (execution: Execution) => recordsOf(execution).filter((record) => !lacksUsage(record.tokens))
    // The cases of `compare` are different tests, and each may ask for a model of its own.
    const alike = groupBy(own, (execution) => (test.id === COMPARE ? execution.case : side))
    const repetitions = [...alike.values()].map((executions) => executions.map(answersOf))
    const served = repetitions.flat()
    const modelsIn = (records: UsageRecord[]) => new Set(records.map(({ model }) => model ?? UNKNOWN_MODEL))
    // A sub-agent that only some repetitions needed is no change of model.
    const differs = (groups: UsageRecord[][]) => {
      const all = modelsIn(groups.flat()).size
      return groups.every((records) => modelsIn(records).size < all)
    }
    const requests = new Set(served.flat().map(({ requested_model }) => requested_model))
    const byRequest = [...requests].map((requested) =>
      served.map((records) => records.filter((record) => record.requested_model === requested)),
    )
    if (served.length < 2 || ![...repetitions, ...byRequest].some(differs)) return []
    const models = [...modelsIn(served.flat())].sort().join(', ')
    const message = `Side "${side}" of "${test.name}" was served by different models across its repetitions (${models}), so its figures mix them. Ask for a dated model, and turn off any fallback.`
    return { code: 'mixed_models', message }
  })
}
