import { groupBy } from '../basics/groups.js'
import { type RawExecution, type RawTest, splitRecords } from '../domain/raw.js'
import type { Experiment } from '../domain/schema.js'
import { changesBeside } from '../domain/suite-sides.js'
import { lacksUsage, promptSize } from '../domain/tokens.js'

type Reach = NonNullable<Experiment['reach']>

export function joinReach(a: Experiment['reach'], b: Experiment['reach']): Experiment['reach'] {
  if (!a || !b) return a ?? b
  const joined = Object.entries(b).map(([subject, own]) => {
    const met = new Set([...(a[subject]?.met ?? []), ...own.met])
    const left = new Set([...(a[subject]?.left ?? []), ...own.left])
    return [subject, { met: [...met], left: [...left].filter((name) => !met.has(name)) }]
  })
  return { ...a, ...Object.fromEntries(joined) }
}

/** A run of one side cannot see which tests a variable reaches, and evidence holds no requests. It does hold their sizes. */
export function withReachAcrossRuns(test: RawTest): RawTest {
  const { experiment, executions } = test
  if (!experiment?.reach) return test
  const reach = Object.entries(experiment.reach).map(([subject, known]) => {
    const isUnseen = known.met.length + known.left.length === 0
    return [subject, isUnseen ? reachByFirstCalls(subject, executions, experiment.changes ?? {}) : known]
  })
  return { ...test, experiment: { ...experiment, reach: Object.fromEntries(reach) } }
}

function reachByFirstCalls(
  subject: string,
  executions: readonly RawExecution[],
  changes: Record<string, string[]>,
): Reach[string] {
  const openings = executions.flatMap((execution) => {
    const [first] = splitRecords(execution).own
    if (!first || lacksUsage(first.tokens)) return []
    const { name: side, case: name = '' } = execution
    const group = `${changesBeside(subject, changes[side] ?? [])} ${name}`
    return { side, name, group, call: `${first.requested_model} ${promptSize(first.tokens)}` }
  })
  const [met, left] = [new Set<string>(), new Set<string>()]
  for (const alike of groupBy(openings, ({ group }) => group).values()) {
    const calls = [...groupBy(alike, ({ side }) => side).values()].map(([{ call }]) => call)
    if (calls.length < 2) continue
    const found = new Set(calls).size > 1 ? met : left
    found.add(alike[0].name)
  }
  return { met: [...met], left: [...left].filter((name) => !met.has(name)) }
}
