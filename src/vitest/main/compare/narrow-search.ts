import { type RawExecution, splitRecords } from '../../../domain/raw.js'
import { changesBeside, changesOf, type SuiteSide } from '../../../domain/suite-sides.js'
import { tokenSum } from '../../../domain/tokens.js'
import { reachOf } from '../../../evidence/reach.js'
import type { TurnTest } from '../../../evidence/turn-tests.js'
import { OutlineReader } from '../../../prompts/outline-reader.js'
import { sum } from '../../../stats/intervals.js'
import { type ByCase, isSignificant, pairedDifference } from '../../../stats/paired.js'
import { isNarrow } from '../../../verdicts/narrow-changes.js'
import { isGraded } from '../../../verdicts/trial.js'
import type { Suite } from './suite.js'

// On the cases that a change leaves alone its sides tie, and a search would soon end without having tried the change.

/** About as many results as a bet rests on in an ordinary search. */
const ENOUGH_CASES = 30
/** The 8 cases that every side runs can just reach it. */
const ALPHA = 0.01

/**
 * The bet, and the sides that differ from it only in a change that has reached under half of the cases so far,
 * unless they have run enough of those.
 */
export function sidesOwedCases(bet: string, sides: readonly SuiteSide[], suite: Suite, runFolder: string): string[] {
  const turns = suite.countedTurns
  const reach = reachOf(turns, { sides, checks: [] }, new OutlineReader(runFolder)) ?? {}
  const changesOfBet = changesOf(sides.find(({ name }) => name === bet) as SuiteSide)
  const testsOf = (side: string) => turns.flatMap((turn) => (turn.side.name === side ? turn.tests : []))

  const owed = Object.entries(reach).flatMap(([subject, { met, left }]) => {
    if (!isNarrow(met, left)) return []
    const alike = sides
      .filter((side) => changesBeside(subject, changesOf(side)) === changesBeside(subject, changesOfBet))
      .map(({ name }) => name)
    // A change that shows only in later turns has met no case, and may still reach them all.
    if (met.length === 0 && alike.some((side) => differClearly(testsOf(bet), testsOf(side)))) return []
    return alike.filter((side) => {
      const run = new Set(testsOf(side).map(({ name }) => name))
      return met.filter((name) => run.has(name)).length < ENOUGH_CASES
    })
  })
  return [...new Set(owed)]
}

function differClearly(ours: readonly TurnTest[], theirs: readonly TurnTest[]): boolean {
  return [tokensOf, successOf].some((read) => {
    const difference = pairedDifference(byCase(ours, read), byCase(theirs, read))
    return difference !== null && isSignificant(difference, ALPHA)
  })
}

function byCase(tests: readonly TurnTest[], read: (execution: RawExecution) => number): ByCase {
  const figures = new Map<string, number>()
  for (const { name, test } of tests) {
    const execution = test.executions.find(isGraded)
    if (execution) figures.set(name, read(execution))
  }
  return figures
}

const successOf = ({ classification }: RawExecution): number => Number(classification === 'passed')

const tokensOf = (execution: RawExecution): number =>
  sum(splitRecords(execution).own.map(({ tokens }) => tokenSum(tokens)))
