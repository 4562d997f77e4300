import { createReadStream } from 'node:fs'
import { InputError } from '../basics/error.js'
import { parseJson, readText } from '../basics/files.js'
import { object, tryParse } from '../basics/json.js'
import { LIMITS } from '../basics/limits.js'
import { validate } from '../basics/validate.js'
import { type Evidence, evidenceSchema } from '../domain/schema/evidence.js'
import { mayLackUnmetered, withUnmeteredCounts } from './migrate.js'
import { isEvidence } from './read-check.js'
import { latestEvidence, refuseIfLatestIsGone } from './store.js'

/**
 * Reads and validates saved evidence. By default that is the latest run under the working directory.
 *
 * @example
 * const { totals } = await readEvidence()
 * console.log(totals.estimated_cost_usd, totals.cost_status)
 */
export async function readEvidence(path: string = latestEvidence()): Promise<Evidence> {
  refuseIfLatestIsGone(path)
  return checked(parseJson(readText(path, LIMITS.evidenceBytes), path), path)
}

/** A run's totals, with `tests` left empty where that saves reading them. `serialise` puts all else on the first line. */
export async function readWithoutTests(path: string): Promise<Evidence> {
  const opening = await firstLine(path).catch(() => '')
  const value = opening.endsWith('"tests":[') ? tryParse(`${opening}]}`) : undefined
  checkDepth(value, path)
  if (isEvidence(value) && !mayLackUnmetered(value.totals)) return value
  return readEvidence(path)
}

async function firstLine(path: string): Promise<string> {
  let line = ''
  for await (const chunk of createReadStream(path, { encoding: 'utf8', end: LIMITS.evidenceBytes })) {
    const end = chunk.indexOf('\n')
    if (end >= 0) return line + chunk.slice(0, end)
    line += chunk
  }
  return line
}

function checked(value: unknown, path: string): Evidence {
  const version = (value as Partial<Evidence> | null)?.schema_version
  if (typeof version === 'number' && version > 1) {
    throw new InputError(`${path}: evidence version ${version} is newer than this release reads; upgrade quickstarted`)
  }
  checkDepth(value, path)
  // The whole schema is slower, but names the place of a fault.
  if (!isEvidence(value)) validate(evidenceSchema, value, path)
  // Returning the value itself keeps fields that a later release added, and saves a copy.
  return withUnmeteredCounts(value as Evidence)
}

/** It runs before validation, which deep nesting would overflow. */
function checkDepth(evidence: unknown, path: string): void {
  const visit = (session: unknown, depth: number): void => {
    if (depth > LIMITS.childDepth) {
      throw new InputError(`${path}: sessions are nested deeper than the limit of ${LIMITS.childDepth}`)
    }
    for (const child of list(object(session).children)) visit(child, depth + 1)
  }
  const { tests, outside_tests } = object(evidence)
  for (const test of list(tests)) for (const execution of list(object(test).executions)) visit(execution, 0)
  for (const session of list(outside_tests)) visit(session, 0)
}

const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : [])
