import { existsSync } from 'node:fs'
import { InputError } from '../basics/error.js'
import type { Evidence, Test } from '../domain/schema.js'
import { readEvidence } from '../evidence/read.js'
import { LATEST_EVIDENCE } from '../evidence/store.js'
import { isNarrowed, MOST_CANDIDATES, type Narrowing, testWith } from './find-executions.js'

/** Reads the evidence and finds the test that `query`, or else the case or side, names. A query may name the evidence file. */
export async function openTest(
  query: string | undefined,
  flags: Narrowing,
): Promise<{ path: string; evidence: Evidence; test?: Test }> {
  const isFile = flags.evidence === undefined && query?.endsWith('.json') && existsSync(query)
  const path = (isFile ? query : flags.evidence) ?? LATEST_EVIDENCE
  const evidence = await readEvidence(path)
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
  for (const way of ways) {
    const [first, ...others] = tests.filter(way)
    if (first && others.length === 0) return first
    if (first) {
      const ids = [first, ...others].slice(0, MOST_CANDIDATES).map(({ id }) => JSON.stringify(id))
      throw new InputError(
        `${JSON.stringify(query)} matches ${others.length + 1} tests; give one id, such as ${ids.join(', ')}`,
      )
    }
  }
  throw new InputError(
    `no test in the evidence matches ${JSON.stringify(query)}; only tests that used a model are in it`,
  )
}
