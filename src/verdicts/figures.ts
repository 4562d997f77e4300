import { mean } from '../stats/intervals.js'
import type { Sample } from '../stats/sample.js'
import { gradedOf, type Row, type Rules, type Table } from './table.js'
import type { Trial } from './trial.js'

export interface FigureReader<T> {
  (trial: T): number | null | undefined
  /** The cases that are known to have no such figure, so that a missing execution of one takes nothing from it. */
  absentFrom?: ReadonlySet<string | undefined> | undefined
}

/** A measure of quality from 0 to 1: the success rate, or a score. */
export interface Figure {
  /** `null` stands for the success rate. */
  name: string | null
  lowerIsBetter: boolean
  /** A graded execution's value. `null` if it is not known, and `undefined` if its case has no such figure. */
  read: FigureReader<Trial>
}

export const SUCCESS: Figure = {
  name: null,
  lowerIsBetter: false,
  read: (trial) => Number(trial.classification === 'passed'),
}

export const worstOf = (figure: Figure): number => (figure.lowerIsBetter ? 1 : 0)
export const bestOf = (figure: Figure): number => 1 - worstOf(figure)

/** Turns a value of the figure into one where higher is better, and back. */
export const meritOf = (figure: Figure, value: number): number => (figure.lowerIsBetter ? 1 - value : value)

/** `null` if it was given as that, and `undefined` if the execution did not give it at all. */
export function givenScore({ scores, ungraded }: Trial, name: string): number | null | undefined {
  if (scores && Object.hasOwn(scores, name)) return scores[name]
  return ungraded?.includes(name) ? null : undefined
}

/**
 * An execution that failed or ran out of budget before it was scored gets the worst value, or a side would gain by
 * failing its hard cases. That does not hold in a case that `graded` shows to pass without this score.
 */
export function scoreFigure(name: string, graded: readonly Trial[], lowerIsBetter = false): Figure {
  const scored = new Set<string | undefined>()
  const passed = new Set<string | undefined>()
  for (const trial of graded) {
    if (givenScore(trial, name) !== undefined) scored.add(trial.case)
    if (trial.classification === 'passed') passed.add(trial.case)
  }
  const applies = (trial: Trial) => scored.has(trial.case) || (scored.size > 0 && !passed.has(trial.case))
  const read = (trial: Trial): number | null | undefined => {
    const given = givenScore(trial, name)
    if (given !== undefined) return given
    if (!applies(trial)) return undefined
    return trial.classification === 'passed' ? null : worstOf(figure)
  }
  // A side that never gives the score does not show which cases have it.
  const scoring = new Set(graded.filter((trial) => givenScore(trial, name) !== undefined).map(({ side }) => side))
  read.absentFrom = new Set(graded.filter((each) => scoring.has(each.side) && !applies(each)).map((each) => each.case))
  const figure = { name, lowerIsBetter, read }
  return figure
}

export interface Figures {
  /** Every score that an execution gave, by name. */
  scores: Map<string, Figure>
  /** What orders the sides, and what `better` speaks of: the figure that `rankBy` names, else the only score, else success. */
  ranking: Figure
  /** Those in which a side must be within the margin: the one that `rankBy` names, else success and every score. */
  deciding: Figure[]
}

export const figuresOf = ({ rows, rules }: Table): Figures => figuresAmong(rows.flatMap(gradedOf), rules)

export function figuresAmong(graded: readonly Trial[], rules: Pick<Rules, 'rank_by' | 'max_score'>): Figures {
  const names = new Set<string>()
  const lowerIsBetter = new Set(Object.keys(rules.max_score ?? {}))
  for (const { scores, ungraded = [], lower_is_better = [] } of graded) {
    for (const name in scores) names.add(name)
    for (const name of ungraded) names.add(name)
    for (const name of lower_is_better) lowerIsBetter.add(name)
  }
  const figureOf = (name: string) => scoreFigure(name, graded, lowerIsBetter.has(name))
  const scores = new Map([...names].sort().map((name) => [name, figureOf(name)]))
  if (rules.rank_by === null) {
    const all = [...scores.values()]
    return { scores, ranking: all.length === 1 && all[0] ? all[0] : SUCCESS, deciding: [SUCCESS, ...all] }
  }
  const ranking = scores.get(rules.rank_by) ?? (rules.rank_by === 'success' ? SUCCESS : figureOf(rules.rank_by))
  return { scores, ranking, deciding: [ranking] }
}

/** Values that stand in for executions without one. Where none is given, they are left out. */
export interface Assumed {
  missing?: number | undefined
  unsampled?: number | undefined
}

/** One figure of one side. */
export interface Results extends Sample {
  /** The mean of each cell that has a value. */
  byUnit: ReadonlyMap<string, number>
  /** The cases that have a result, or should have. */
  sampled: number
  /** Those whose result is missing. A case that lacks one repetition of three counts as a third. */
  lacking: number
  /** A side may lack a twentieth of its cases, or one. Past that, a verdict must hold with them at their worst. */
  lacksTooMuch: boolean
}

const SHARE_THAT_MAY_LACK = 1 / 20

/** Whether a side may lack so many results among so many cases. */
export const mayLack = (lacking: number, cases: number): boolean =>
  lacking <= Math.max(1, cases * SHARE_THAT_MAY_LACK) + 1e-9

/** Reads anything from a row's graded executions, such as a figure or a cost, and averages it within each case. */
export function resultsOf<T>(
  { hasCases }: Pick<Table, 'hasCases'>,
  { cells }: Row<T>,
  read: FigureReader<T>,
  assumed: Assumed = {},
): Results {
  const values: number[] = []
  const means = new Map<string, number>()
  let lacking = 0
  let sampled = 0
  for (const [name, cell] of cells) {
    const given = cell.graded.map(read)
    const known = given.filter((value) => typeof value === 'number')
    const missing = given.length === 0 && read.absentFrom?.has(name) ? 0 : cell.missing
    const unknown = missing + given.filter((value) => value === null).length
    if (given.length > 0 && given.every((value) => value === undefined)) continue
    if (known.length + unknown > 0) sampled++
    if (unknown > 0) lacking += unknown / (known.length + unknown)
    if (assumed.missing !== undefined) for (let at = 0; at < unknown; at++) known.push(assumed.missing)
    if (assumed.unsampled !== undefined) for (let at = 0; at < cell.unsampled; at++) known.push(assumed.unsampled)
    for (const value of known) values.push(value)
    if (known.length > 0) means.set(name, mean(known))
  }
  const lacksTooMuch = !mayLack(lacking, sampled)
  return {
    values,
    units: [...means.values()],
    byCase: hasCases ? means : undefined,
    byUnit: means,
    sampled,
    lacking,
    lacksTooMuch,
  }
}
