import { type PassCount, passRate } from '../../model/pass-rate.js'
import { contrast } from '../../stats/contrast.js'
import { fisherExact, SIGNIFICANCE } from '../../stats/fisher.js'
import { mean, pValueOf } from '../../stats/intervals.js'
import { type Measure, score, scoreNames, success } from '../../stats/measures.js'
import { isSignificant, pairedDifference } from '../../stats/paired.js'
import { meanOf, type Sample, sampleOf } from '../../stats/sample.js'
import type { Row } from './rows.js'

export interface Shift {
  p_value: number | null
  /** It dropped by more than chance explains. */
  fell: boolean
}

export interface ScoreChange extends Shift {
  name: string
  /** `null` in a run that does not give this score. */
  before: number | null
  after: number | null
  /** AFTER gives it for at most half of the cases that BEFORE gave it for. */
  lost?: true
}

/** An execution that ran out of budget has failed. */
export function passesOf({ executions }: Row): PassCount {
  const passes = { passed: 0, failed: 0 }
  for (const execution of executions) {
    const outcome = success(execution)
    if (outcome === 1) passes.passed++
    if (outcome === 0) passes.failed++
  }
  return passes
}

function compare(before: Row, after: Row, measure: Measure) {
  const [earlier, later] = [sampleOf(before.executions, measure), sampleOf(after.executions, measure)]
  const shift = contrast(earlier, later)
  const fell = shift !== null && shift.mean < 0 && shift.isSignificant(SIGNIFICANCE)
  const [paired, pairedLater] = shift ? [onCasesOf(later, earlier), onCasesOf(earlier, later)] : [earlier, later]
  const lost = breadth(later) <= breadth(earlier) / 2 && breadth(earlier) > 0
  const change = { before: meanOf(paired), after: meanOf(pairedLater), p_value: shift?.pValue ?? null, fell }
  return lost ? { ...change, lost } : change
}

const breadth = ({ byCase, units }: Sample): number => byCase?.size ?? Math.min(1, units.length)

/** The part of `sample` whose cases `other` has too. */
function onCasesOf(other: Sample, sample: Sample): Sample {
  if (!other.byCase || !sample.byCase) return sample
  const units = [...sample.byCase].filter(([name]) => other.byCase?.has(name)).map(([, value]) => value)
  return { ...sample, units }
}

export function passRateShift(before: Row, after: Row): Shift {
  const hasCases = ({ executions }: Row) => executions.some((execution) => execution.case !== undefined)
  if (hasCases(before) || hasCases(after)) return compare(before, after, success)
  return shiftInPasses(passesOf(before), passesOf(after))
}

function shiftInPasses(before: PassCount, after: PassCount): Shift {
  const p_value = fisherExact(before, after)
  const isLower = (passRate(after) ?? 0) < (passRate(before) ?? 0)
  return { p_value, fell: isLower && p_value !== null && p_value < SIGNIFICANCE }
}

export function scoreChanges(before: Row, after: Row): ScoreChange[] {
  const all = [...before.executions, ...after.executions]
  return scoreNames(all).map((name) => ({ name, ...compare(before, after, score(name, all)) }))
}

/** A test weighs the same in both runs, or more repetitions of a hard test would look like a drop. */
export function pooledPasses(tests: readonly { before: PassCount; after: PassCount }[]) {
  const count = ({ passed, failed }: PassCount) => passed + failed
  const pool = (run: 'before' | 'after'): PassCount => {
    let passed = 0
    let total = 0
    for (const test of tests) {
      const size = Math.min(count(test.before), count(test.after))
      total += size
      if (size > 0) passed += (test[run].passed * size) / count(test[run])
    }
    return { passed: Math.round(passed), failed: total - Math.round(passed) }
  }
  const [before, after] = [pool('before'), pool('after')]
  return { before, after, ...shiftInPasses(before, after) }
}

/** Each test is a pair, so that a small loss in many tests shows although none shows it alone. */
export function pooledScores(tests: readonly { scores: ScoreChange[] }[]): ScoreChange[] {
  const byName = new Map<string, { before: Map<string, number>; after: Map<string, number> }>()
  for (const [index, { scores }] of tests.entries()) {
    for (const { name, before, after } of scores) {
      if (before === null || after === null) continue
      const runs = byName.get(name) ?? { before: new Map(), after: new Map() }
      byName.set(name, runs)
      runs.before.set(String(index), before)
      runs.after.set(String(index), after)
    }
  }
  return [...byName].map(([name, { before, after }]) => {
    const shift = pairedDifference(before, after)
    return {
      name,
      before: mean([...before.values()]),
      after: mean([...after.values()]),
      p_value: shift && pValueOf(shift),
      fell: shift !== null && shift.mean < 0 && isSignificant(shift, SIGNIFICANCE),
    }
  })
}
