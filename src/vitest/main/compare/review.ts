import { groupBy } from '../../../basics/groups.js'
import type { RawExecution } from '../../../domain/raw.js'
import type { Failure } from '../../../domain/schema.js'
import { PILOT_SIDE, type SuiteSide } from '../../../domain/suite-sides.js'
import { isInTurn } from '../../../domain/turn.js'
import { weighChecks } from '../../../evidence/checks.js'
import { isGraded } from '../../../verdicts/trial.js'
import type { Remarks } from '../../../views/compare.js'
import type { Suite } from './suite.js'
import { type EndedTurn, notesOf } from './suite-file.js'
import { type ComparisonFault, hopelessSwaps, swapsWithoutAnswers, swapsWithoutRequests } from './swaps.js'

const MISSING = { classification: 'interrupted', missing: 'interrupted' } as const
const SKIPPED = { classification: 'skipped' } as const

/** Why the comparison was not made. Only the first kind of fault is given, since it causes the others. */
export function faultsOf(sides: readonly SuiteSide[], suite: Suite): ComparisonFault[] {
  const { cases, turns, countedTurns } = suite
  // The pilot of a suite's plain tests has one side, and finding that none uses a model is an answer.
  const isPilot = sides.length === 1 && sides[0]?.name === PILOT_SIDE
  if (cases.length === 0) return faultIf(!isPilot, 'no test used a model, so there is nothing to compare')
  const lacksRecording = notesOf(countedTurns, 'replay_miss').length > 0 || hasFailure(countedTurns, 'replay_miss')
  const kinds = [
    hopelessSwaps(sides, turns),
    faultIf(lacksRecording, 'some requests had no recording'),
    swapsWithoutRequests(sides, turns),
    swapsWithoutAnswers(sides, countedTurns),
    sidesWithoutResults(sides, new Set(cases), countedTurns),
    faultIf(hasFailure(countedTurns, 'score'), 'a test gave a bad score, which counts against no side'),
  ]
  return kinds.find((faults) => faults.length > 0) ?? []
}

const faultIf = (holds: boolean, message: string): ComparisonFault[] => (holds ? [{ sides: [], message }] : [])

function sidesWithoutResults(sides: readonly SuiteSide[], cases: Set<string>, turns: EndedTurn[]): ComparisonFault[] {
  const hasResult = ({ tests }: EndedTurn) =>
    tests.some(({ name, test }) => cases.has(name) && test.executions.some(isGraded))
  const withResults = new Set(turns.filter(hasResult).map(({ side }) => side.name))
  // `--max-spend` may end a search before every side has been tried, and that is an ordinary end.
  const tried = new Set(turns.map(({ side }) => side.name))
  return sides
    .filter(({ name }) => !withResults.has(name) && (tried.has(name) || withResults.size < 2))
    .map(({ name }) => ({ sides: [], message: `the side "${name}" has no result, so it was not compared` }))
}

const hasFailure = (turns: readonly EndedTurn[], kind: Failure['kind']): boolean =>
  turns.some(({ tests }) => tests.some(({ test }) => test.executions.some(({ failure }) => failure?.kind === kind)))

/** What a turn left out of its cases is missing if the turn failed, and else was skipped by the test's own wish. */
export function executionsNotRun(suite: Suite, repeat: number): RawExecution[] {
  const stopped = new Set(suite.mustStop() ? suite.latestTurns : [])
  const failed = (turn: EndedTurn) => turn.error !== undefined || stopped.has(turn)
  return suite.files.flatMap(({ countedTurns, cases, checks }) =>
    countedTurns.flatMap((turn) => notRunIn(turn, [...cases, ...checks], repeat, failed(turn))),
  )
}

function notRunIn(turn: EndedTurn, cases: string[], repeatOfRun: number, failed: boolean): RawExecution[] {
  const side = turn.side.name
  const ran = new Map(turn.tests.map(({ name, test }) => [name, test.executions.at(-1)]))
  const blank = { name: side, side, attempt: 1, exhausted_budget: null, duration_ms: 0, records: [], children: [] }
  return cases
    .filter((name) => isInTurn(name, turn))
    .flatMap((name) => {
      const { before, repeat } = turn.only?.[name] ?? { before: 0, repeat: repeatOfRun }
      const last = ran.get(name)
      const isLost = last ? last.classification === 'interrupted' : failed
      const ending = isLost ? MISSING : SKIPPED
      const done = last?.repetition ?? before
      return Array.from({ length: before + repeat - done }, (_, at) => {
        return { ...blank, ...ending, case: name, repetition: done + at + 1 }
      })
    })
}

/** What the turns showed that evidence does not keep. */
export function remarksOf(suite: Suite): Remarks {
  const { files, turns } = suite
  const errors = files.flatMap(({ path, turns }) => {
    const failed = turns.filter(({ error }) => error !== undefined)
    return [...groupBy(failed, ({ error }) => error as string)].map(([message, own]) => {
      return { file: path, message, sides: [...new Set(own.map(({ side }) => side.name))] }
    })
  })
  const checks = weighChecks(turns)
  const withoutModel = files.flatMap(({ turns, cases }) => {
    const ran = turns.flatMap(({ tests }) => tests).filter(({ name }) => !cases.has(name) && !checks.cases.has(name))
    // The last result, since a check can fail in a probe for want of an answer.
    return [...groupBy(ran, ({ name }) => name)].map(([name, own]) => {
      return { name, failed: own.at(-1)?.test.outcome === 'failed' }
    })
  })
  return {
    errors,
    withoutModel,
    unhandledErrors: suite.unhandledErrors,
    abTests: files.reduce(
      (sum, { turns }) => sum + Math.max(0, ...turns.map(({ facts }) => facts.turn?.abTests ?? 0)),
      0,
    ),
    touched: notesOf(turns, 'swap_touched'),
    rejections: notesOf(turns, 'swap_rejected'),
  }
}
