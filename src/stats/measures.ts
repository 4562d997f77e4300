import { groupBy } from '../basics/groups.js'
import { isMeasured } from '../model/pass-rate.js'
import type { Execution } from '../model/schema.js'
import { mean } from './intervals.js'

/** As much of an execution as says how well it did. */
export type Trial = Pick<Execution, 'side' | 'case' | 'classification' | 'failure' | 'scores'>

/** Reads one figure from an execution. `undefined` leaves the execution out. */
export type Measure<T = Trial> = (trial: T) => number | undefined

export const success: Measure = (trial) => (isMeasured(trial) ? Number(trial.classification === 'passed') : undefined)

const givenScore = ({ scores }: Trial, name: string): number | undefined =>
  scores && Object.hasOwn(scores, name) ? scores[name] : undefined

/**
 * An execution that failed or ran out of budget before it was graded scores 0, or a side would gain by failing its
 * hard cases. That does not hold in a case that `trials` show to pass without this score.
 */
export function score(name: string, trials: readonly Trial[]): Measure {
  const graded = new Set<string | undefined>()
  const passed = new Set<string | undefined>()
  for (const trial of trials) {
    if (givenScore(trial, name) !== undefined) graded.add(trial.case)
    if (trial.classification === 'passed') passed.add(trial.case)
  }
  return (trial) => {
    const applies = graded.has(trial.case) || (graded.size > 0 && !passed.has(trial.case))
    if (!applies || !isMeasured(trial)) return undefined
    const given = givenScore(trial, name)
    return trial.classification === 'passed' ? given : (given ?? 0)
  }
}

export function scoreNames(trials: readonly Trial[]): string[] {
  const names = new Set<string>()
  for (const { scores } of trials) for (const name in scores) names.add(name)
  return [...names].sort()
}

export const valuesOf = <T>(trials: readonly T[], measure: Measure<T>): number[] =>
  trials.map(measure).filter((value) => value !== undefined)

/** Averages the repetitions of each case, since they are not independent of one another. */
export function caseMeans<T extends Pick<Trial, 'case'>>(
  trials: readonly T[],
  measure: Measure<T>,
): Map<string, number> {
  const means = new Map<string, number>()
  for (const [name, repetitions] of groupBy(trials, (trial) => trial.case ?? '')) {
    const values = valuesOf(repetitions, measure)
    if (values.length > 0) means.set(name, mean(values))
  }
  return means
}

/** The score that ranks sides: the named one, else the only one. `null` stands for success. */
export function rankingScore(rankBy: string | null, trials: readonly Trial[]): string | null {
  const names = scoreNames(trials)
  if (rankBy === 'success' && !names.includes(rankBy)) return null
  if (rankBy !== null) return rankBy
  return names.length === 1 ? (names[0] as string) : null
}

export const measureOf = (name: string | null, trials: readonly Trial[]): Measure =>
  name === null ? success : score(name, trials)

/** The trials of each of these sides, in their order. */
export function bySide<T extends Pick<Trial, 'side'>>(
  sides: readonly string[],
  trials: readonly T[],
): Map<string, T[]> {
  const groups = new Map(sides.map((side) => [side, [] as T[]]))
  for (const trial of trials) if (trial.side !== null) groups.get(trial.side)?.push(trial)
  return groups
}
