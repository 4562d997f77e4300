import { changesBeside, changesOf, type SuiteSide } from '../../../domain/suite-sides.js'
import { reachOf } from '../../../evidence/reach.js'
import { OutlineReader } from '../../../prompts/outline-reader.js'
import type { Suite } from './suite.js'

// On the cases that a change leaves alone its sides tie, and a search would soon end without having tried the change.

/** About as many results as a bet rests on in an ordinary search. */
const ENOUGH_CASES = 30

/**
 * The bet, and the sides that differ from it only in a change that has reached under half of the cases so far,
 * unless they have run enough of those.
 */
export function sidesOwedCases(bet: string, sides: readonly SuiteSide[], suite: Suite, runFolder: string): string[] {
  const turns = suite.countedTurns
  const reach = reachOf(turns, { sides, checks: [] }, new OutlineReader(runFolder)) ?? {}
  const changesOfBet = changesOf(sides.find(({ name }) => name === bet) as SuiteSide)
  const testsRunBy = (side: string) =>
    new Set(turns.flatMap((turn) => (turn.side.name === side ? turn.tests.map(({ name }) => name) : [])))

  const owed = Object.entries(reach).flatMap(([subject, { met, left }]) => {
    if (met.length >= left.length) return []
    return sides.filter((side) => {
      if (changesBeside(subject, changesOf(side)) !== changesBeside(subject, changesOfBet)) return false
      const run = testsRunBy(side.name)
      return met.filter((name) => run.has(name)).length < ENOUGH_CASES
    })
  })
  return [...new Set(owed.map(({ name }) => name))]
}
