import { groupBy } from '../basics/groups.js'
import { type RawRecord, splitRecords } from '../domain/raw.js'
import type { Experiment } from '../domain/schema.js'
import { changesBeside, changesOf, distinctSwaps, type SuiteSide, type Swap } from '../domain/suite-sides.js'
import { isHead } from '../prompts/outline.js'
import type { OutlineReader } from '../prompts/outline-reader.js'
import { rejectedModelIn } from './rejected-model.js'
import { requestsOf } from './same-requests.js'
import type { NotedTurn, TurnTest } from './turn-tests.js'
import { isTouched } from './untouched.js'

export type Reach = NonNullable<Experiment['reach']>[string]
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
  const openings = runs.map((run) => openingOf(run, outlines))
  const agentsOfSide = new Map(
    [...groupBy(openings, ({ side }) => side)].map(([side, own]) => [
      side,
      new Set(own.flatMap(({ agents }) => agents)),
    ]),
  )
  // After the same first request, a router's answer or an outage took it to other prompts, which all these sides use.
  const wentAnotherWay = (alike: Opening[]) =>
    !differIn('first', alike) &&
    differIn('route', alike) &&
    !firstDifferWithinPrompt(alike) &&
    !alike.some(({ wasRejected }) => wasRejected) &&
    [...new Set(alike.flatMap(({ agents }) => agents))].every((agent) =>
      alike.every(({ side }) => agentsOfSide.get(side)?.has(agent)),
    )

  const met = new Set<string>()
  const left = new Set<string>()
  for (const alike of groupBy(openings, ({ name, side }) => `${otherChanges.get(side)} ${name}`).values()) {
    const known = [...groupBy(alike, ({ side }) => side).values()].flatMap(([own]) => (own.requests ? own : []))
    if (known.length < 2) continue
    if (!differIn('requests', known)) left.add(alike[0].name)
    else if (!wentAnotherWay(known)) met.add(alike[0].name)
  }
  // An earlier answer can change the requests of one pair by chance.
  return { met: [...met].filter((name) => !left.has(name)), left: [...left] }
}

type Opening = ReturnType<typeof openingOf>

const differIn = (field: 'first' | 'route' | 'requests', all: readonly Opening[]): boolean =>
  new Set(all.map((each) => each[field])).size > 1

/** Whether the first call that differs goes to the same prompt on every side. If the test then fails, it went no other way. */
function firstDifferWithinPrompt(alike: readonly Opening[]): boolean {
  const fewest = Math.min(...alike.map(({ steps }) => steps.length))
  for (let at = 0; at < fewest; at++) {
    const differsIn = (part: 'head' | 'request') => new Set(alike.map(({ steps }) => steps[at]?.[part])).size > 1
    if (differsIn('head')) return false
    if (differsIn('request')) return true
  }
  return false
}

/** What a test sent, judges aside, less the later turns of a conversation, which vary with the answers. */
function openingOf({ name, side, test, usedModel }: SideTest, outlines: OutlineReader) {
  const [execution] = test.executions
  const outlineOf = ({ outline = '' }: RawRecord) => outlines.get(outline)
  const isLaterTurn = (record: RawRecord) => {
    const { continues, blocks = [] } = outlineOf(record) ?? {}
    return continues !== undefined || blocks.some(({ kind }) => kind === 'assistant' || kind === 'tool_result')
  }
  const headOf = (record: RawRecord) =>
    String(
      outlineOf(record)
        ?.blocks.filter(isHead)
        .map(({ id }) => id),
    )
  // The first may hold examples of answers, which the test wrote.
  const calls = (execution ? splitRecords(execution).own : []).filter((record, at) => at === 0 || !isLaterTurn(record))
  const rejection = execution && rejectedModelIn(execution)
  // A rejected request leaves no record.
  const requests = calls.length > 0 ? requestsOf(calls, outlines) : rejection
  const steps = calls.map((record) => ({
    model: record.requested_model,
    head: headOf(record),
    request: requestsOf([record], outlines),
  }))
  return {
    name,
    side,
    requests: usedModel ? requests : 'no call',
    steps,
    first: steps[0]?.request,
    route: steps
      .map(({ head }) => head)
      .sort()
      .join(' '),
    agents: steps.map(({ model, head }) => `${model} ${head}`),
    wasRejected: rejection !== undefined,
  }
}
