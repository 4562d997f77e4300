import { checkFields, checkValue, isThenable, rules } from '../basics/fields.js'
import { isObject, object, text } from '../basics/json.js'
import { show } from '../basics/nearest.js'
import { hasScore, type Score } from '../domain/grades.js'
import type { Execution } from '../meter/execution.js'
import { meterOf } from '../meter/meter.js'

/** From 0 to 1. `true` is 1, `false` is 0, and `null` means that it could not be graded. */
export type ScoreValue = number | boolean | null

export interface ScoreOptions {
  /** Why it scored so. It is saved redacted, beside the evidence. */
  reason?: string | null | undefined
  /** For a score such as `hallucination`. By default, higher is better. */
  lowerIsBetter?: boolean | undefined
}

/** What a scorer returns. autoevals gives its reason as `metadata.rationale`. */
export interface ScorerResult {
  name: string
  score: ScoreValue
  reason?: string | null | undefined
  metadata?: object | undefined
}

/** A cosine similarity of equal vectors can pass 1 by this much, if they are 32-bit floats. */
const ROUNDING_SLOP = 1e-6

const optionRules = { reason: rules.string, lowerIsBetter: rules.boolean }

/**
 * Does the work of `usage.score`. It throws on a score that it cannot take.
 * @internal
 */
export function giveScore(execution: Execution, args: unknown[]): void {
  const { reason, ...score } = scoreIn(args)
  const named = `usage.score: ${show(score.name)}`
  if (hasScore(execution.grades, score.name)) {
    throw new TypeError(`${named} was scored twice in one execution. Give each score its own name, or their mean`)
  }
  const ofGate = execution.plan.directions?.get(score.name)
  const lowerIsBetter = score.lowerIsBetter ?? ofGate
  if (ofGate !== undefined && lowerIsBetter !== ofGate) {
    const [wrong, right] = ofGate ? ['maxScore', 'minScore'] : ['minScore', 'maxScore']
    throw new TypeError(`${named} has lowerIsBetter: ${lowerIsBetter}, so its gate is ${right}, and not ${wrong}`)
  }
  execution.score({ ...score, lowerIsBetter })
  if (reason) meterOf(execution).profiler?.answers.reason(execution, score.name, reason)
}

function scoreIn(args: unknown[]): Score & Pick<ScoreOptions, 'reason'> {
  if (args.some(isThenable)) {
    throw new TypeError('usage.score: got a promise. Await it first')
  }
  const [name, given, options = {}] = isObject(args[0]) ? [args[0].name, ...args] : args
  checkValue('usage.score', 'name', name, rules.name)
  checkFields('usage.score', options, optionRules)
  const { reason, lowerIsBetter } = options as ScoreOptions
  const result = isObject(given) ? given : { score: given }
  return {
    name: name as string,
    value: fractionOf(result.score, name as string),
    lowerIsBetter: lowerIsBetter ?? undefined,
    reason: reason ?? text(result.reason) ?? rationaleIn(object(result.metadata).rationale),
  }
}

/** autoevals passes on what its model wrote, which can be a list of steps. */
const rationaleIn = (rationale: unknown): string | undefined =>
  text(Array.isArray(rationale) ? rationale.join('\n') : rationale)

function fractionOf(value: unknown, name: string): number | null {
  if (value === null) return null
  if (typeof value === 'boolean') return Number(value)
  if (typeof value === 'number' && value >= -ROUNDING_SLOP && value <= 1 + ROUNDING_SLOP) {
    return Math.min(1, Math.max(0, value))
  }
  throw new TypeError(
    `usage.score: value must be a number from 0 to 1, a boolean or null, got ${show(value)} for ${show(name)}`,
  )
}
