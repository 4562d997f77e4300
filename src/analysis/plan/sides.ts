import type { SuiteSide, Swap } from '../../domain/suite-sides.js'
import { COMPARE } from '../../evidence/join-turns.js'
import type { History, PastCases } from './history.js'
import type { PlannedSuite, SideTraits } from './suite.js'

/** Stands among the traits for the side's name, which is often its model's. */
export const NAME = '(name)'
export const AGENT = '(agent)'

/** A side, and what earlier runs hold of it. */
export interface KnownSide {
  name: string | null
  traits: SideTraits
  swaps: Swap[]
  samples: PastCases
}

/** The sides that an `ab` test has or has had. */
export function sidesOfTest(id: string, suite: PlannedSuite, history: History): KnownSide[] {
  const { agent } = suite
  const declared = suite.traits.get(id) ?? {}
  return [...new Set([...Object.keys(declared), ...history.sidesOf(id, agent)])].map((name) => {
    return {
      name,
      traits: { ...declared[name], [NAME]: name },
      swaps: [],
      samples: history.of(id, { agent, side: name }),
    }
  })
}

/** The sides on which plain tests run: as they are, and as `compare` changes them. */
export function sidesOfPlainTests({ agent, comparison = [] }: PlannedSuite, history: History): KnownSide[] {
  const samplesOf = (side: string | null, runAs = agent) => history.of(COMPARE, { agent: runAs, side })
  // `compare --agent a,b` names its sides after the agents.
  const plainRunsOf = (name: string | null) => [
    ...(name === null ? [] : samplesOf(name, null)),
    ...samplesOf(null, name),
  ]
  const compared = comparison.map((side): KnownSide => {
    const { name, swaps } = side
    const samples = new Map([...(isPlain(side) ? plainRunsOf(side.agent ?? agent) : []), ...samplesOf(name)])
    return { name, swaps, traits: traitsOf(side), samples }
  })
  if (comparison.some(isPlain)) return compared
  return [{ name: null, swaps: [], traits: {}, samples: new Map(plainRunsOf(agent)) }, ...compared]
}

const isPlain = ({ swaps, env }: SuiteSide): boolean => swaps.length === 0 && Object.keys(env).length === 0

const traitsOf = ({ env, agent }: SuiteSide): SideTraits => (agent === undefined ? env : { ...env, [AGENT]: agent })
