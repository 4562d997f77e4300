import { groupBy } from '../basics/groups.js'
import { type RawExecution, type RawTest, splitRecords } from '../domain/raw.js'
import type { Experiment } from '../domain/schema.js'
import { changesBeside } from '../domain/suite-sides.js'
import { lacksUsage, promptSize } from '../domain/tokens.js'
import type { Reach } from './reach.js'
import { rejectedModelIn } from './rejected-model.js'

export function joinReach(a: Experiment['reach'], b: Experiment['reach']): Experiment['reach'] {
  if (!a || !b) return a ?? b
  const joined = Object.entries(b).map(([subject, own]) => {
    const met = new Set([...(a[subject]?.met ?? []), ...own.met])
    const left = new Set([...(a[subject]?.left ?? []), ...own.left])
    return [subject, { met: [...met], left: [...left].filter((name) => !met.has(name)) }]
  })
  return { ...a, ...Object.fromEntries(joined) }
}

/** Ids and dates make the size of one prompt vary by up to so many tokens. A difference that small decides nothing. */
const NOISE = 10

interface FirstCall {
  model: string | null
  size: number
}

/** Sides that ran apart could not see which tests a change reaches, and evidence holds no requests. It does hold their sizes. */
export function withReachAcrossRuns(test: RawTest): RawTest {
  const { experiment, executions } = test
  if (!experiment?.reach) return test
  const { reach, changes = {} } = experiment
  const bySizes = Object.keys(reach).map((subject) => [subject, reachByFirstCalls(subject, executions, changes)])
  return { ...test, experiment: { ...experiment, reach: joinReach(reach, Object.fromEntries(bySizes)) } }
}

function reachByFirstCalls(
  subject: string,
  executions: readonly RawExecution[],
  changes: Record<string, string[]>,
): Reach {
  const openings = executions.flatMap((execution) => {
    const { name: side, case: name = '' } = execution
    const call = firstCallOf(execution)
    return call ? { side, name, call, group: `${changesBeside(subject, changes[side] ?? [])} ${name}` } : []
  })
  const reach: Reach = { met: [], left: [] }
  for (const alike of groupBy(openings, ({ group }) => group).values()) {
    const calls = [...groupBy(alike, ({ side }) => side).values()].map(([{ call }]) => call)
    if (calls.length < 2) continue
    const sizes = calls.map(({ size }) => size)
    const spread = Math.max(...sizes) - Math.min(...sizes)
    if (spread > NOISE || new Set(calls.map(({ model }) => model)).size > 1) reach.met.push(alike[0].name)
    else if (spread === 0) reach.left.push(alike[0].name)
  }
  return reach
}

function firstCallOf(execution: RawExecution): FirstCall | undefined {
  const [first] = splitRecords(execution).own
  if (first)
    return lacksUsage(first.tokens) ? undefined : { model: first.requested_model, size: promptSize(first.tokens) }
  const rejection = rejectedModelIn(execution)
  return rejection ? { model: rejection, size: 0 } : undefined
}
