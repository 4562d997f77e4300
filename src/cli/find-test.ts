import { existsSync } from 'node:fs'
import type { Command } from 'commander'
import { InputError } from '../basics/error.js'
import { trialsOf } from '../domain/pass-rate.js'
import type { Evidence, Execution, Test } from '../domain/schema.js'
import { latestEvidence } from '../evidence/store.js'
import { caseNameOf } from '../views/answers/case-table.js'
import { someOf } from '../views/figures.js'
import { openRun } from './open-run.js'

// What `show` and `explain` are to look at: a run, one of its tests, or a case or side of that.

const MOST_CANDIDATES = 5

export interface Narrowing {
  case?: string
  side?: string
  all?: boolean
  evidence?: string
}

export const addNarrowing = (command: Command): Command =>
  command
    .argument('[test]', "a test's id, its name, or a part of either")
    .option('--case <name>', 'only this case of an ab test, by its name or a part of it')
    .option('--side <name>', 'only this side')
    .option('--all', 'leave nothing out, however long the output gets')

export const isNarrowed = (flags: Narrowing): boolean => flags.case !== undefined || flags.side !== undefined

/** Reads the evidence and finds the test that `query`, or else the case or side, names. A query may name the evidence file. */
export async function openTest(
  query: string | undefined,
  flags: Narrowing,
): Promise<{ path: string; evidence: Evidence; test?: Test }> {
  const isFile = flags.evidence === undefined && query?.endsWith('.json') && existsSync(query)
  const path = (isFile ? query : flags.evidence) ?? latestEvidence()
  const evidence = await openRun(path)
  if (query !== undefined && !isFile) return { path, evidence, test: findTest(evidence.tests, query) }
  return { path, evidence, test: isNarrowed(flags) ? testWith(evidence.tests, flags) : undefined }
}

function findTest(tests: Test[], query: string): Test {
  const ways: ((test: Test) => boolean)[] = [
    ({ id }) => id === query,
    ({ name }) => name === query,
    ({ name }) => name.endsWith(` > ${query}`),
    ({ id }) => id.toLowerCase().includes(query.toLowerCase()),
  ]
  const found = ways.map((way) => tests.filter(way)).find(({ length }) => length > 0) ?? []
  const [first, second] = found
  const wanted = JSON.stringify(query)
  if (!first) throw new InputError(`no test in the evidence matches ${wanted}; only tests that used a model are in it`)
  if (!second) return first
  const ids = found.slice(0, MOST_CANDIDATES).map(({ id }) => id)
  throw new InputError(`${wanted} matches ${found.length} tests; give one id, such as ${quoted(ids)}`)
}

const quoted = (names: readonly string[]): string =>
  someOf(
    names.map((name) => JSON.stringify(name)),
    MOST_CANDIDATES,
  )

function matches(names: readonly string[], query: string): string[] {
  return names.includes(query) ? [query] : names.filter((name) => name.toLowerCase().includes(query.toLowerCase()))
}

const casesOf = (test: Test): string[] => (test.sides ? [...new Set(trialsOf(test).map(caseNameOf))] : [])

function findName(noun: 'case' | 'side', names: readonly string[], query: string, test: Test): string {
  const [first, ...others] = matches(names, query)
  if (first !== undefined && others.length === 0) return first
  const wanted = `--${noun} ${JSON.stringify(query)}`
  if (first !== undefined) throw new InputError(`${wanted} matches ${quoted([first, ...others])}; give one of them`)
  if (!test.sides) throw new InputError(`${wanted}: ${test.id} is no ab test, so it has no ${noun}s`)
  throw new InputError(`${wanted} matches no ${noun} that ${test.id} ran; it has ${quoted(names)}`)
}

/** The one `ab` test that has the case and the side, for a command that names no test. */
function testWith(tests: readonly Test[], flags: Narrowing): Test {
  const experiments = tests.filter(({ sides }) => sides)
  const has = (names: string[], query: string | undefined) => query === undefined || matches(names, query).length > 0
  const found = experiments.filter((test) => has(casesOf(test), flags.case) && has(test.sides ?? [], flags.side))
  const [first, ...others] = experiments.length === 1 ? experiments : found
  if (!first) throw new InputError('no ab test in the evidence has such a case or side')
  if (others.length === 0) return first
  throw new InputError(`${quoted(found.map(({ id }) => id))} have such a case or side; name one of these tests`)
}

export function findExecutions(test: Test, flags: Narrowing): Execution[] {
  if (!isNarrowed(flags)) return test.executions
  const name = flags.case === undefined ? undefined : findName('case', casesOf(test), flags.case, test)
  const side = flags.side === undefined ? undefined : findName('side', test.sides ?? [], flags.side, test)
  const found = trialsOf(test).filter(
    (each) => (name === undefined || caseNameOf(each) === name) && (side === undefined || each.side === side),
  )
  if (found.length > 0) return found
  throw new InputError(`the side ${JSON.stringify(side)} did not run ${name === undefined ? 'at all' : 'that case'}`)
}
