import { expect } from 'vitest'
import { checkFields, rules } from '../../basics/fields.js'
import { dollars, integer } from '../../basics/numbers.js'
import { gapAdvice } from '../../domain/gaps.js'
import type { RawSession } from '../../domain/raw.js'
import type { UsageRecord } from '../../domain/schema.js'
import { fromNano, toNano } from '../../domain/tally.js'
import { lacksUsage, tokenSum } from '../../domain/tokens.js'
import { rejectedModelIn } from '../../evidence/rejected-model.js'
import { mayHaveBeenServed } from '../../meter/bystanders.js'
import type { Session } from '../../meter/execution.js'
import { callsIn } from '../../meter/session-usage.js'
import { UNKNOWN_MODEL } from '../../pricing/names.js'
import { sessionBehind } from '../../usage/usage.js'
import { runtime } from './fixture.js'

declare module 'vitest' {
  interface Matchers {
    /**
     * The estimated cost so far, with children and without judges. It fails, negated too, unless that is complete.
     * @example expect(usage).toCostLessThan(0.1)
     */
    toCostLessThan(usd: number): void
    /**
     * The sum of all four counters so far, with children and without judges. It fails, negated too, unless all are known.
     * @example expect(usage).toUseFewerTokensThan(20_000)
     */
    toUseFewerTokensThan(tokens: number): void
  }
}

/** Something that can be summed over records. */
interface Measure {
  noun: string
  sum(records: UsageRecord[]): number
  show(figure: number): string
  /** Why this record's share is not known, beyond what holds for every measure. */
  whyUnknown(record: UsageRecord, model: string): string | undefined
}

const COST: Measure = {
  noun: 'the cost',
  sum: (records) => fromNano(records.reduce((nano, record) => nano + toNano(record.estimated_cost_usd ?? 0), 0)),
  show: dollars,
  whyUnknown({ cost_status, cost_notes }, model) {
    if (cost_status === 'unpriced') return `${model} has no price. Add it to the price file`
    return cost_notes && `${model} is priced only in part: ${cost_notes.join('; ')}`
  },
}

const TOKENS: Measure = {
  noun: 'the number of tokens',
  sum: (records) => records.reduce((sum, { tokens }) => sum + tokenSum(tokens), 0),
  show: integer,
  whyUnknown: ({ uncounted }, model) => uncounted && `the counts of ${model} leave out ${uncounted}`,
}

const MIXED_UP = 'a call went through a queue that other tests share, and may not be booked to its own. Use usage.bind'

function whyUnknown(record: UsageRecord, measure: Measure): string | undefined {
  const model = record.model ?? UNKNOWN_MODEL
  if (record.attribution === 'uncertain') return MIXED_UP
  if (record.usage_gap === 'no_answer')
    return `a call to ${model} is still under way. Await it, and read its answer first`
  if (record.usage_gap || lacksUsage(record.tokens)) {
    return `a call ${record.process ? `by ${record.process}` : `to ${model}`} lacks counts: ${gapAdvice(record)}`
  }
  return measure.whyUnknown(record, model)
}

/** A failed call leaves no record, so an agent that swallows the error looks cheap. */
function whyCutShort({ execution, isJudging }: Session): string | undefined {
  const own: RawSession = { name: '', records: execution.ownRecords(), rejected: execution.rejections, children: [] }
  const fault = execution.faults.standing.find((each) => !each.isStaged && each.isJudging === isJudging)
  const failure = fault?.name ?? (isJudging ? undefined : rejectedModelIn(own))
  return failure && `a call failed (${failure}), and the test went on without its answer`
}

const isBelow = (matcher: string, measure: Measure) =>
  function (this: { isNot: boolean }, usage: unknown, limit: number) {
    const session = sessionBehind(usage)
    if (!session) throw new TypeError(`${matcher} needs a test's usage itself, as in expect(usage).${matcher}(…)`)
    checkFields(matcher, { limit: limit ?? String(limit) }, { limit: rules.amount })

    const records = callsIn(session, (entry) => session.isJudging || !entry.session.isJudging)
    const reasons = records.map((record) => whyUnknown(record, measure))
    if (session.execution.inDoubt || mayHaveBeenServed(session.execution)) reasons.push(MIXED_UP)
    reasons.push(whyCutShort(session))
    if (!runtime.sources) reasons.push('capture is off in this environment. Run the test in Node')
    const reason = reasons.find((each) => each !== undefined)
    // Vitest fails a negated matcher that passes.
    if (reason) return { pass: this.isNot, message: () => `${measure.noun} is not known in full: ${reason}` }

    const figure = measure.sum(records)
    const wanted = `${this.isNot ? 'at least' : 'less than'} ${measure.show(limit)}`
    return {
      pass: figure < limit,
      message: () => `expected ${measure.noun} to be ${wanted}, but it is ${measure.show(figure)}`,
    }
  }

expect.extend({
  toCostLessThan: isBelow('toCostLessThan', COST),
  toUseFewerTokensThan: isBelow('toUseFewerTokensThan', TOKENS),
})
