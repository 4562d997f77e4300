import { groupBy } from '../../basics/groups.js'
import { integer } from '../../basics/numbers.js'
import { trialsOf } from '../../domain/pass-rate.js'
import type { Execution, FullComparison, Test } from '../../domain/schema.js'
import { NO_RULES } from '../../evidence/comparison/trials.js'
import { mean, withoutRoundingError } from '../../stats/intervals.js'
import { type Figure, type Figures, figuresAmong, meritOf } from '../../verdicts/figures.js'
import { isGraded, isMissing } from '../../verdicts/trial.js'
import { qualityOf } from '../experiment/table.js'
import { type ResultLabel, resultLabelOf } from './execution-facts.js'

/** One case of an `ab` test or, without cases, one repetition. */
export interface Case {
  name: string
  /** For each side, in the order of the table's. */
  executions: Execution[][]
}

export interface CaseTable {
  sides: string[]
  cases: Case[]
  figures: Figures
  /** If so, a case that did not run is a missing result, and not one that early stopping left out. */
  wasInterrupted: boolean
}

export const caseNameOf = (execution: Execution): string => execution.case ?? `repetition ${execution.repetition}`

export const figuresOfTest = (test: Test): Figures =>
  figuresAmong(trialsOf(test).filter(isGraded), test.experiment ?? NO_RULES)

/** The side that a reader would ship, then the others by rank. */
export function sidesInOrder({ comparison, sides = [] }: Test): string[] {
  const chosen = comparison?.recommended ?? comparison?.best_bet?.side
  return (comparison?.ranking ?? sides).toSorted((a, b) => Number(b === chosen) - Number(a === chosen))
}

export function caseTableOf(test: Test): CaseTable {
  const { experiment } = test
  const sides = sidesInOrder(test)
  const trials = trialsOf(test)
  const columns = new Map<string | null, number>(sides.map((side, at) => [side, at]))
  const byCase = groupBy(trials, caseNameOf)
  const cases = [...new Set([...byCase.keys(), ...(experiment?.cases ?? [])])].map((name) => {
    const executions = sides.map((): Execution[] => [])
    for (const each of byCase.get(name) ?? []) executions[columns.get(each.side) ?? -1]?.push(each)
    return { name, executions }
  })
  return { sides, cases, figures: figuresOfTest(test), wasInterrupted: experiment?.ended === 'interrupted' }
}

/**
 * What the cases show first. Where several scores decide, success ranks the sides but says little about a case, so
 * it is the score whose means lie furthest apart.
 */
export function firstFigure({ ranking, deciding }: Figures, comparison: FullComparison): Figure {
  const rangeOf = ({ name }: Figure) => {
    const means = comparison.ranking.flatMap((side) => qualityOf(comparison, side, name)?.mean ?? [])
    return means.length > 0 ? Math.max(...means) - Math.min(...means) : 0
  }
  const scores = deciding.filter(({ name }) => name !== null)
  return scores.sort((a, b) => rangeOf(b) - rangeOf(a))[0] ?? ranking
}

/** One side's result in one case. */
export interface CellResult {
  /** The mean of a figure over the graded executions. */
  value: number | undefined
  label: ResultLabel
  /** Some execution's result or score is not known. */
  isIncomplete: boolean
}

const NOT_RUN: ResultLabel = { kind: 'unrun', words: 'not run' }
const NO_SCORE: ResultLabel = { kind: 'unscored', words: 'no score' }

function resultOf(executions: Execution[], figure: Figure, wasInterrupted: boolean): CellResult {
  const labels = executions.map(resultLabelOf).sort((a, b) => SEVERITY[b.kind] - SEVERITY[a.kind])
  const [worst] = labels
  if (!worst) return { value: undefined, label: NOT_RUN, isIncomplete: wasInterrupted }

  const given = executions.filter(isGraded).map(figure.read)
  const values = given.filter((value) => typeof value === 'number')
  const value = values.length > 0 ? withoutRoundingError(mean(values)) : undefined
  const isIncomplete = given.includes(null) || executions.some(isMissing)
  if (worst.kind === 'passed') return { value, label: value === undefined ? NO_SCORE : worst, isIncomplete }

  const alike = labels.filter(({ kind }) => kind === worst.kind)
  const share = alike.length < labels.length ? `${integer(alike.length)} of ${integer(labels.length)} ` : ''
  // Where the words differ, as "timed out" and "over budget" do, the cell names only their kind: "failed".
  const ending = alike.every(({ words }) => words === worst.words) ? worst.words : worst.kind
  return { value, label: { kind: worst.kind, words: share + ending }, isIncomplete }
}

const SEVERITY: Record<ResultLabel['kind'], number> = {
  unrun: 0,
  skipped: 1,
  unscored: 2,
  passed: 2,
  missing: 3,
  failed: 4,
}

/** Failed executions first, then missing ones, then the rest. */
export const worstFirst = (executions: readonly Execution[]): Execution[] =>
  executions.toSorted((a, b) => SEVERITY[resultLabelOf(b).kind] - SEVERITY[resultLabelOf(a).kind])

/** A case, seen through one figure. */
export interface CaseRow extends Case {
  results: CellResult[]
  /** Each side's value, turned so that higher is better. */
  merits: (number | undefined)[]
  best: number
  anyPassed: boolean
  /** The best side's merit minus the worst's, plus 1 if one side failed where another passed. */
  spread: number
}

export function caseRowsOf({ cases, wasInterrupted }: CaseTable, figure: Figure): CaseRow[] {
  return cases.map(({ name, executions }) => {
    const results = executions.map((own) => resultOf(own, figure, wasInterrupted))
    const merits = results.map(({ value }) => (value === undefined ? undefined : meritOf(figure, value)))
    const known = merits.filter((merit) => merit !== undefined)
    const best = Math.max(0, ...known)
    const anyPassed = results.some(hasPassed)
    const spread = withoutRoundingError(best - Math.min(best, ...known)) + Number(anyPassed && results.some(hasFailed))
    return { name, executions, results, merits, best, anyPassed, spread }
  })
}

const hasPassed = ({ label }: CellResult): boolean => label.kind === 'passed' || label.kind === 'unscored'
export const hasFailed = (result: CellResult | undefined): boolean => result?.label.kind === 'failed'

/** How far a side is behind the best in a case, plus 1 if it failed where another passed. `undefined` if not at all. */
export function lossOf({ merits, results, best, anyPassed }: CaseRow, column: number): number | undefined {
  const own = merits[column]
  const behind = own === undefined ? 0 : withoutRoundingError(best - own)
  const failedAlone = anyPassed && hasFailed(results[column])
  return behind > 0 || failedAlone ? behind + Number(failedAlone) : undefined
}
