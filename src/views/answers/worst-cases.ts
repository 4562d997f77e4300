import { groupBy } from '../../basics/groups.js'
import { trialsOf } from '../../domain/pass-rate.js'
import type { Execution, Test } from '../../domain/schema.js'
import { mean } from '../../stats/intervals.js'
import { meritOf } from '../../verdicts/figures.js'
import { isGraded } from '../../verdicts/trial.js'
import { caseNameOf, figuresOfTest, sidesInOrder, worstFirst } from './case-table.js'
import { resultLabelOf } from './execution-facts.js'

/** Some executions of one case. A plain test is one case, which has no name. */
export interface ChosenCase {
  test: Test
  name: string | undefined
  executions: Execution[]
}

/** These executions of a test by case: those with most failures first, then those that scored worst. */
export function worstCases(test: Test, executions: readonly Execution[]): ChosenCase[] {
  if (!test.sides) return executions.length > 0 ? [{ test, name: undefined, executions: worstFirst(executions) }] : []
  const { ranking, deciding } = figuresOfTest(test)
  const figures = [ranking, ...deciding.filter((figure) => figure !== ranking)]
  const sideOrder = sidesInOrder(test)
  const cases = [...groupBy(executions, caseNameOf)].map(([name, own]) => {
    const graded = own.filter(isGraded)
    const merits = figures.flatMap((figure) =>
      graded.map(figure.read).flatMap((value) => (typeof value === 'number' ? meritOf(figure, value) : [])),
    )
    const failures = graded.filter((each) => resultLabelOf(each).kind === 'failed').length
    return { name, own, failures, merit: merits.length > 0 ? mean(merits) : 1 }
  })
  cases.sort((a, b) => b.failures - a.failures || a.merit - b.merit)
  const bySide = (a: Execution, b: Execution) => sideOrder.indexOf(a.side ?? '') - sideOrder.indexOf(b.side ?? '')
  return cases.map(({ name, own }) => ({ test, name, executions: worstFirst(own).sort(bySide) }))
}

/**
 * The cases in which any of these executions failed or has no result, with those executions. A side that failed a gate
 * on a score has also failed in the cases that lie beyond that gate.
 */
export function failingCases(test: Test, executions: readonly Execution[]): ChosenCase[] {
  const { min_score = {}, max_score = {} } = test.experiment ?? {}
  const isBeyondGate = ({ side, scores = {} }: Execution) =>
    Boolean(test.comparison?.sides[side ?? '']?.failed_gates?.length) &&
    Object.entries(scores).some(([name, value]) => value < (min_score[name] ?? 0) || value > (max_score[name] ?? 1))
  const failing = trialsOf({ sides: test.sides, executions: [...executions] }).filter((each) => {
    const { kind } = resultLabelOf(each)
    return kind === 'failed' || kind === 'missing' || isBeyondGate(each)
  })
  return worstCases(test, failing)
}
