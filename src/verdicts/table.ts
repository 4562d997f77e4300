import { groupBy } from '../basics/groups.js'
import type { Experiment } from '../domain/schema.js'
import { isGraded, isMissing, type Trial } from './trial.js'

/** How an experiment was set up, and how it ended. */
export type Rules = Omit<Experiment, 'planned'> & { planned?: number }

/** One side's executions of one case. In an experiment without cases, each execution has a cell of its own. */
export interface Cell<T = Trial> {
  graded: T[]
  /** Whether any execution began, whatever became of it. */
  started: boolean
  /** Executions whose result is not known, with those that an interruption kept from starting. */
  missing: number
  /** Executions that early stopping chose not to run. One that the test skipped is in no count. */
  unsampled: number
}

export interface Row<T = Trial> {
  side: string
  /** All that the side ran, whatever became of it. */
  trials: T[]
  /** By case, in the order in which cases run. Cases with equal inputs share the cell of the first. */
  cells: Map<string, Cell<T>>
  /** The sum of its cells'. */
  unsampled: number
}

/** Sides by cases: what every verdict is drawn from. */
export interface Table<T = Trial> {
  rules: Rules
  /** The baseline first. */
  rows: Row<T>[]
  hasCases: boolean
}

interface Plan {
  /** For each name of a case, the name of its cell. `undefined` without cases. */
  cellNames: Map<string, string> | undefined
  repeat: number
}

/** A planned execution that is not among `trials` is unsampled if a search chose to end, and missing otherwise. */
export function tableOf<T extends Trial>(sides: readonly string[], trials: readonly T[], rules: Rules): Table<T> {
  const bySide = groupBy(trials, (trial) => trial.side)
  const plan = planOf(sides, trials, rules)
  const endedByChoice = rules.ended === 'settled' || rules.ended === 'max_usd'
  // Earlier releases counted what they left out of each side.
  const notRun = new Map(Object.entries(rules.early_stopping?.not_run ?? {}))
  const mayLeaveOut = (side: string) => (endedByChoice ? Number.POSITIVE_INFINITY : (notRun.get(side) ?? 0))
  const rows = sides.map((side) => rowOf(side, bySide.get(side) ?? [], plan, mayLeaveOut(side)))
  return { rules, rows, hasCases: plan.cellNames !== undefined }
}

function planOf(sides: readonly string[], trials: readonly Trial[], rules: Rules): Plan {
  const repeat = rules.repeat ?? trials.reduce((most, trial) => Math.max(most, trial.repetition), 1)
  const digests = new Map<string, string | undefined>(rules.cases?.map((name) => [name, undefined]))
  for (const trial of trials) {
    if (trial.case !== undefined) digests.set(trial.case, trial.input_digest ?? digests.get(trial.case))
  }
  if (digests.size === 0) return { cellNames: undefined, repeat }

  const cellNames = new Map<string, string>()
  const firstWithInput = new Map<string | undefined, string>()
  for (const [name, digest] of digests) {
    if (digest !== undefined && !firstWithInput.has(digest)) firstWithInput.set(digest, name)
    cellNames.set(name, firstWithInput.get(digest) ?? name)
  }
  if (!rules.cases) addUnnamedCases(cellNames, (rules.planned ?? 0) / sides.length / repeat / runsOfOneSlot(trials))
  return { cellNames, repeat }
}

/** Earlier releases saved how many executions were planned, but not the names of the cases. */
function addUnnamedCases(cellNames: Map<string, string>, planned: number): void {
  for (let at = cellNames.size; at < Math.floor(planned); at++) cellNames.set(`\0${at}`, `\0${at}`)
}

/** Above 1 if runs of the same cases were merged, which adds up what they planned. */
function runsOfOneSlot(trials: readonly Trial[]): number {
  const firstAttempts = trials.filter(({ attempt = 1 }) => attempt === 1)
  const slots = groupBy(firstAttempts, (trial) => JSON.stringify([trial.side, trial.case, trial.repetition]))
  return [...slots.values()].reduce((most, runs) => Math.max(most, runs.length), 1)
}

function rowOf<T extends Trial>(side: string, trials: T[], { cellNames, repeat }: Plan, mayLeaveOut: number): Row<T> {
  const byCase = groupBy(trials, (trial) => trial.case)
  const cells = new Map<string, Cell<T>>()
  const cellOf = (name = String(cells.size)) => {
    const cell = cells.get(name) ?? { graded: [], started: false, missing: 0, unsampled: 0 }
    cells.set(name, cell)
    return cell
  }
  const startedCell = (name: string | undefined) => Object.assign(cellOf(name), { started: true })

  const absent: Cell<T>[] = []
  for (const [name, cellName] of cellNames ?? [[undefined, undefined]]) {
    const slots = groupBy(byCase.get(name) ?? [], (trial) => trial.repetition)
    for (const attempts of slots.values()) {
      const graded = withoutEchoes(attempts.filter(isGraded))
      for (const trial of graded) startedCell(cellName).graded.push(trial)
      if (graded.length > 0) continue
      const cell = startedCell(cellName)
      if (attempts.some(isMissing)) cell.missing++
    }
    for (let repetition = 1; repetition <= repeat; repetition++) {
      if (!slots.has(repetition)) absent.push(cellOf(cellName))
    }
  }
  const byChoice = absent.length <= mayLeaveOut
  for (const cell of absent) cell[byChoice ? 'unsampled' : 'missing']++
  return { side, trials, cells, unsampled: byChoice ? absent.length : 0 }
}

/** A retry or a second run that is served from a recording repeats an answer, and is no new evidence. */
function withoutEchoes<T extends Trial>(attempts: T[]): T[] {
  const live = attempts.filter((trial) => !trial.replayed)
  return live.length > 0 ? live : attempts.slice(-1)
}

export const gradedOf = <T>({ cells }: Row<T>): T[] => [...cells.values()].flatMap((cell) => cell.graded)

function countCases(rows: readonly Row[], counts: (cell: Cell) => boolean): number {
  const names = new Set<string>()
  for (const { cells } of rows) for (const [name, cell] of cells) if (counts(cell)) names.add(name)
  return names.size
}

export const countStarted = (rows: readonly Row[]): number => countCases(rows, ({ started }) => started)

/** How many cases were planned, and on how many of them any of these rows has a result. Without cases, executions. */
export function coverageOf(rows: readonly Row[]): { planned: number; run: number } {
  return { planned: countCases(rows, () => true), run: countCases(rows, ({ graded }) => graded.length > 0) }
}
