import type { Execution, Pricing } from '../../domain/schema.js'
import type { PriceList } from '../../pricing/price-list.js'
import type { CaseResult } from '../../verdicts/changed-cases.js'
import { isRegression, levelsOf } from '../../verdicts/shifts.js'
import { UsageNoise } from '../../verdicts/usage-noise.js'
import { callsOf } from './calls.js'
import { changeOf, overallChange, type Thresholds } from './change.js'
import { warmed } from './cold-cache.js'
import { type GradeChanges, gradesOf, pooledGrades, shiftsOf } from './grades.js'
import { growthIn } from './growths.js'
import type { Matched } from './match.js'
import { type MeasuredRow, type UsageFigure, usageOf } from './usage.js'

type Runs<T> = Record<'before' | 'after', T>

/** A case, or a test without cases, whose success or some score moved by 0.2 or more. */
export interface ChangedCase extends Runs<CaseResult> {
  test: string
  side: string | null
  case: string | null
  worse: boolean
}

/** For each changed case, the execution of each run that shows the change best. */
export type Examples = Map<ChangedCase, Runs<Execution>>

/** Judges all rows together, since the more of them there are, the more some will move by luck. */
export function compareRows(
  pairs: Matched['pairs'],
  prices: Runs<PriceList>,
  rates: Pricing['rates'],
  thresholds: Thresholds,
) {
  const rows = halvesOf(pairs, prices, rates).map(({ before, after }) => ({
    before,
    after,
    grades: gradesOf(before.row, after.row),
    growths: { tokens: growthIn('tokens', before, after, rates), cost: growthIn('cost', before, after, rates) },
  }))
  const pooled = pooledGrades(rows.map(({ grades }) => grades))
  const levels = levelsOf(
    rows.flatMap(({ grades }) => shiftsOf(grades)),
    rows.length > 1 ? shiftsOf(pooled) : [],
  )
  const noiseIn = (figure: UsageFigure) => new UsageNoise(rows.flatMap(({ growths }) => growths[figure] ?? []))
  const noise = { tokens: noiseIn('tokens'), cost: noiseIn('cost') }

  const tests = rows.map(({ before, after, grades, growths }) => {
    const isBeyondNoise = (figure: UsageFigure) => growths[figure] === null || noise[figure].isBeyond(growths[figure])
    return changeOf(before, after, grades, { thresholds, level: levels.each, isBeyondNoise })
  })
  const usages = { before: rows.map(({ before }) => before), after: rows.map(({ after }) => after) }
  const overall = overallChange(tests, usages, pooled, {
    thresholds,
    level: rows.length > 1 ? levels.overall : 0,
    isBeyondNoise: (figure) => noise[figure].isBeyondOverall(),
  })
  const couldHideLoss = (grades: GradeChanges) =>
    shiftsOf(grades).some(({ atWorst }) => atWorst && isRegression(atWorst, levels.each))
  const lacking = rows.filter(({ grades }) => couldHideLoss(grades)).map(({ after }) => after.row)
  return { tests, overall, levels, lacking, examples: examplesOf(rows) }
}

function halvesOf(pairs: Matched['pairs'], prices: Runs<PriceList>, rates: Pricing['rates']): Runs<MeasuredRow>[] {
  const calls = pairs.map(({ before, after }) => ({ before: callsOf(before), after: callsOf(after) }))
  const warmedIn = (own: 'before' | 'after', other: 'before' | 'after') => {
    const rows = calls.map((runs) => ({ own: runs[own], other: runs[other] }))
    return warmed(rows, prices[own], rates)
  }
  const warm = { before: warmedIn('before', 'after'), after: warmedIn('after', 'before') }
  return pairs.map((rows, at) => {
    const half = (run: 'before' | 'after'): MeasuredRow => {
      const own = calls[at]?.[run] ?? []
      return { row: rows[run], calls: own, usage: usageOf(own), warmed: warm[run][at] ?? own }
    }
    return { before: half('before'), after: half('after') }
  })
}

/** The worst first. */
function examplesOf(rows: { after: MeasuredRow; grades: GradeChanges }[]): Examples {
  const changes = rows.flatMap(({ after: { row }, grades }) => grades.changes.map((change) => ({ row, ...change })))
  const examples: Examples = new Map()
  for (const { row, case: name, before, after, gain, examples: shown } of changes.sort((a, b) => a.gain - b.gain)) {
    const changed = { test: row.id, side: row.side, case: name, before, after, worse: gain < 0 }
    examples.set(changed, { before: shown.before.execution, after: shown.after.execution })
  }
  return examples
}
