import * as z from 'zod/mini'
import { InputError } from '../input/error.js'
import { parseJson, readText } from '../input/files.js'
import { validate } from '../input/validate.js'
import { LIMITS } from '../limits.js'
import { type Evidence, evidenceSchema } from './schema.js'
import { LATEST_EVIDENCE } from './store.js'

/**
 * Reads and validates saved evidence. By default that is the latest run under the working directory.
 *
 * @example
 * const { totals } = await readEvidence()
 * console.log(totals.estimated_cost_usd, totals.cost_status)
 */
export async function readEvidence(path: string = LATEST_EVIDENCE): Promise<Evidence> {
  const value = parseJson(readText(path, LIMITS.evidenceBytes), path)
  const version = (value as Partial<Evidence> | null)?.schema_version
  if (typeof version === 'number' && version > 1) {
    throw new InputError(`${path}: evidence version ${version} is newer than this release reads; upgrade quickstarted`)
  }
  if (nestsTooDeeply(value)) {
    throw new InputError(`${path}: sessions are nested deeper than the limit of ${LIMITS.childDepth}`)
  }
  // Returning the value itself keeps fields that a later release added, and saves a copy.
  if (!z.validate(z.compile(evidenceSchema), value)) validate(evidenceSchema, value, path)
  return value as Evidence
}

/** Runs before validation, which would otherwise overflow the stack. */
function nestsTooDeeply(evidence: unknown): boolean {
  const under = (parents: unknown[], key: string): unknown[] =>
    parents.flatMap((parent) => (parent as Record<string, unknown> | null)?.[key] ?? [])
  let sessions = [...under(under([evidence], 'tests'), 'executions'), ...under([evidence], 'outside_tests')]
  for (let depth = 0; depth <= LIMITS.childDepth && sessions.length > 0; depth++) sessions = under(sessions, 'children')
  return sessions.length > 0
}
