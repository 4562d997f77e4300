import type { Execution, Pricing } from '../../domain/schema.js'
import type { PriceList } from '../../pricing/price-list.js'
import type { CaseResult } from '../../verdicts/changed-cases.js'
import { isRegression, levelsOf } from '../../verdicts/shifts.js'
import { UsageNoise } from '../../verdicts/usage-noise.js'
import { changeOf, overallChange, type RowChange } from './change.js'
import { warmUp } from './cold-cache.js'
import { changesInGrades, type GradeChanges, pooledGrades, shiftsOf } from './grades.js'
import { areReplayed, growthIn } from './growths.js'
import { hasJudges, judgedAlike, settleGrowth, withoutJudges } from './judges.js'
import type { Matched } from './match.js'
import type { DiffRow } from './rows.js'
import { type MeasuredRow, type Runs, type Thresholds, type UsageFigure, usageOf } from './usage.js'

/** A case, or a test without cases, whose success or some score moved by 0.2 or more. */
export interface ChangedCase extends Runs<CaseResult> {
  test: string
  side: string | null
  case: string | null
  worse: boolean
}

/** For each changed case, the execution of each run that shows the change best. */
export type Examples = Map<ChangedCase, Runs<Execution>>

interface Terms {
  prices: Runs<PriceList>
  rates: Pricing['rates']
  thresholds: Thresholds
}

/** Where there are judges, usage is compared twice: with them, and without. */
export function compareRows(pairs: Matched['pairs'], terms: Terms) {
  if (!pairs.some(hasJudges)) return compareTogether(pairs, terms, 1)
  const compared = compareTogether(pairs, terms, 2)
  const agents = pairs.map(withoutJudges)
  const own = compareTogether(agents, terms, 2)
  const alike = pairs.map(judgedAlike)
  const judged = alike.some((pair, at) => pair !== pairs[at]) ? compareTogether(alike, terms, 2) : compared
  // A test without judges is settled too, since the early failures of the others would count as its suite's noise.
  for (const [at, pair] of pairs.entries()) {
    const change = compared.tests[at] as RowChange
    settleGrowth(change, judged.tests[at] as RowChange, own.tests[at] as RowChange, hasJudges(pair))
  }
  settleGrowth(compared.overall, judged.overall, own.overall, true)
  return compared
}

/** The more rows there are, the more some will move by luck. */
function compareTogether(pairs: Matched['pairs'], { prices, rates, thresholds }: Terms, looks: number) {
  const measured = pairs.map(({ before, after }) => ({ before: measure(before), after: measure(after) }))
  for (const run of ['before', 'after'] as const) warmUp(measured, run, prices[run], rates)
  const rows = measured.map(({ before, after }) => ({
    before,
    after,
    grades: changesInGrades(before.row, after.row),
    growths: { tokens: growthIn('tokens', before, after, rates), cost: growthIn('cost', before, after, rates) },
  }))
  const pooled = pooledGrades(rows.map(({ grades }) => grades))
  const levels = levelsOf(
    rows.flatMap(({ grades }) => shiftsOf(grades)),
    rows.length > 1 ? shiftsOf(pooled) : [],
  )
  const noiseIn = (figure: UsageFigure) =>
    new UsageNoise(
      rows.flatMap(({ growths }) => growths[figure] ?? []),
      looks,
    )
  const noise = { tokens: noiseIn('tokens'), cost: noiseIn('cost') }

  const tests = rows.map(({ before, after, grades, growths }) => {
    // One live repetition that is left of several has no noise to go by, and the threshold alone would fail by luck.
    const isExact = !after.row.isThinned || areReplayed(before, after)
    const isBeyondNoise = (figure: UsageFigure) => (growths[figure] ? noise[figure].isBeyond(growths[figure]) : isExact)
    return changeOf(before, after, grades, { thresholds, level: levels.each, isBeyondNoise })
  })
  const overall = overallChange(tests, rows, pooled, {
    thresholds,
    level: rows.length > 1 ? levels.overall : 0,
    isBeyondNoise: (figure) => noise[figure].isBeyondOverall(),
  })
  const couldHideLoss = (grades: GradeChanges) =>
    shiftsOf(grades).some(({ atWorst, isGone }) => !isGone && atWorst && isRegression(atWorst, levels.each))
  const lacking = rows.filter(({ grades }) => couldHideLoss(grades)).map(({ after }) => after.row)
  return { tests, overall, levels, lacking, examples: examplesOf(rows) }
}

function measure(row: DiffRow): MeasuredRow {
  const usage = usageOf([row])
  return { row, usage, warmed: usage }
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
