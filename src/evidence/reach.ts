import { groupBy } from '../basics/groups.js'
import type { Experiment } from '../domain/schema.js'
import { changesBeside, changesOf, distinctSwaps, type SuiteSide, type Swap } from '../domain/suite-sides.js'
import type { OutlineReader } from '../prompts/outline-reader.js'
import { openingRequestsOf } from './same-requests.js'
import type { NotedTurn, TurnTest } from './turn-tests.js'
import { isTouched } from './untouched.js'

type Reach = NonNullable<Experiment['reach']>[string]
type SideTest = TurnTest & { side: string }

/** Which tests each swapped model, each variable and the agent reach. `checks` use no model, and may read any answer. */
export function reachOf(
  turns: readonly NotedTurn[],
  { sides, checks }: { sides: readonly SuiteSide[]; checks: Iterable<string> },
  outlines: OutlineReader,
): Experiment['reach'] {
  const { factors = {}, env = {}, agent } = sides[0] ?? {}
  const runs = turns.flatMap(({ facts, tests }) => tests.map((test) => ({ ...test, side: facts.turn?.side ?? '' })))
  const cases = new Set(runs.filter(({ usedModel }) => usedModel).map(({ name }) => name))
  const asking = runs.filter(({ name }) => cases.has(name))
  // With a single factor, the tests that its swaps leave alone are no cases at all.
  const swaps = Object.keys(factors).length > 1 ? distinctSwaps(sides) : []
  const settings = [...Object.keys(env), ...(agent === undefined ? [] : ['agent'])]
  const found = [
    ...[...groupBy(swaps, ({ from }) => from)].map(([from, own]) => [from, reachOfSwaps(asking, own)] as const),
    ...settings.map((name) => [name, reachOfSetting(asking, name, sides, outlines)] as const),
  ]
  for (const [, { met }] of found) if (met.length > 0) for (const name of checks) met.push(name)
  return found.length > 0 ? Object.fromEntries(found) : undefined
}

function reachOfSwaps(runs: readonly SideTest[], swaps: readonly Swap[]): Reach {
  const reach: Reach = { met: [], left: [] }
  for (const [name, own] of groupBy(runs, ({ name }) => name)) {
    reach[own.some((run) => isTouched(run, swaps)) ? 'met' : 'left'].push(name)
  }
  return reach
}

/** Only sides that differ in nothing else show what a setting does to a test's requests. */
function reachOfSetting(
  runs: readonly SideTest[],
  setting: string,
  sides: readonly SuiteSide[],
  outlines: OutlineReader,
): Reach {
  const otherChanges = new Map(sides.map((side) => [side.name, changesBeside(setting, changesOf(side))]))
  const met = new Set<string>()
  const left = new Set<string>()
  for (const alike of groupBy(runs, ({ name, side }) => `${otherChanges.get(side)} ${name}`).values()) {
    const bySide = [...groupBy(alike, ({ side }) => side).values()]
    const requests = bySide.flatMap(([{ test, usedModel }]) =>
      usedModel ? (openingRequestsOf(test.executions[0], outlines) ?? []) : 'no call',
    )
    if (requests.length < 2) continue
    const tests = new Set(requests).size > 1 ? met : left
    tests.add(alike[0].name)
  }
  // A router's answer can change the requests of one pair by chance.
  return { met: [...met].filter((name) => !left.has(name)), left: [...left] }
}
