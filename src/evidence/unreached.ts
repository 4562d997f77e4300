import { groupBy } from '../basics/groups.js'
import { recordsOfAll } from '../domain/raw.js'
import { changeOf, distinctSwaps, type SuiteSide, type Swap, settingsOf } from '../domain/suite-sides.js'
import type { OutlineReader } from '../prompts/outline-reader.js'
import { requestsOf } from './same-requests.js'
import type { NotedTurn, TurnTest } from './turn-tests.js'
import { isTouched } from './untouched.js'

/** For each change that a side makes, the tests with a model that it is seen to leave alone. */
export function unreachedTests(
  turns: readonly NotedTurn[],
  sides: readonly SuiteSide[],
  outlines: OutlineReader,
): Record<string, string[]> | undefined {
  const [baseline] = sides
  if (!baseline) return undefined
  const runsByTest = groupBy(
    turns.flatMap(({ tests }) => tests),
    ({ name }) => name,
  )
  // With a single factor, the tests that its swaps leave alone are no cases at all.
  const swaps = Object.keys(baseline.factors).length > 1 ? distinctSwaps(sides) : []
  const ofSwaps = swaps.map((swap) => [changeOf(swap), withoutSwap(runsByTest, swap)] as const)

  const settings = new Set(sides.flatMap(settingsOf))
  for (const setting of settingsOf(baseline)) settings.delete(setting)
  const requests = settings.size > 0 ? requestsBySide(turns, outlines) : new Map()
  const ofSettings = [...settings].map((setting) => [setting, sentAlike(pairsFor(setting, sides), requests)] as const)

  const found = [...ofSwaps, ...ofSettings].filter(([, names]) => names.length > 0)
  return found.length > 0 ? Object.fromEntries(found) : undefined
}

function withoutSwap(runsByTest: ReadonlyMap<string, readonly TurnTest[]>, swap: Swap): string[] {
  const isLeftAlone = (run: TurnTest) => run.usedModel && !isTouched(run, [swap])
  return [...runsByTest].flatMap(([name, runs]) => (runs.every(isLeftAlone) ? name : []))
}

/** By side and then by test. */
type Requests = Map<string, Map<string, string>>

function requestsBySide(turns: readonly NotedTurn[], outlines: OutlineReader): Requests {
  const bySide: Requests = new Map()
  for (const { facts, tests } of turns) {
    const side = facts.turn?.side ?? ''
    const own = bySide.get(side) ?? new Map<string, string>()
    bySide.set(side, own)
    for (const { name, test } of tests) {
      const requests = requestsOf(recordsOfAll(test.executions), outlines)
      if (requests !== undefined) own.set(name, requests)
    }
  }
  return bySide
}

/** Each side with this setting, and the side that has the baseline's in its place. */
function pairsFor(setting: string, sides: readonly SuiteSide[]): [string, string][] {
  const ofBaseline = new Set(sides[0] ? settingsOf(sides[0]) : [])
  const restOf = (side: SuiteSide) => {
    const others = settingsOf(side).filter((each) => each !== setting && !ofBaseline.has(each))
    return JSON.stringify([side.swaps, others])
  }
  return [...groupBy(sides, restOf).values()].flatMap((alike) => {
    const changed = alike.find((side) => settingsOf(side).includes(setting))
    const unchanged = alike.find((side) => side !== changed)
    return changed && unchanged ? [[changed.name, unchanged.name]] : []
  })
}

/** None if no test's requests differ: the setting then works on something other than requests. */
function sentAlike(pairs: readonly [string, string][], requests: Requests): string[] {
  const compared = new Set<string>()
  const alike = new Set<string>()
  for (const [changed, unchanged] of pairs) {
    for (const [name, own] of requests.get(changed) ?? []) {
      const other = requests.get(unchanged)?.get(name)
      if (other !== undefined) compared.add(name)
      if (other === own) alike.add(name)
    }
  }
  return alike.size < compared.size ? [...alike] : []
}
