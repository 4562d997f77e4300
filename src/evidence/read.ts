import * as z from 'zod/mini'
import { InputError } from '../basics/error.js'
import { parseJson, readText } from '../basics/files.js'
import { object } from '../basics/json.js'
import { LIMITS } from '../basics/limits.js'
import { validate } from '../basics/validate.js'
import { type Evidence, evidenceSchema, evidenceWithoutChildren, oneLevelOfSessions } from '../model/schema/evidence.js'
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
  const children = childSessions(value, path)
  const valid = isEvidenceWithoutChildren(value) && (children.length === 0 || areSessions(children))
  // The whole schema is slower, but names the place of a fault.
  if (!valid) validate(evidenceSchema, value, path)
  // Returning the value itself keeps fields that a later release added, and saves a copy.
  return value as Evidence
}

/** A quick check, which is compiled when it is first used. */
function checkFor(schema: z.ZodMiniType): (value: unknown) => boolean {
  let compiled: z.ZodMiniType | undefined
  return (value) => {
    compiled ??= z.compile(schema)
    return z.validate(compiled, value)
  }
}

const isEvidenceWithoutChildren = checkFor(evidenceWithoutChildren)
const areSessions = checkFor(oneLevelOfSessions)

/** The child sessions of every depth. It runs before validation, which deep nesting would overflow. */
function childSessions(evidence: unknown, path: string): unknown[] {
  const found: unknown[] = []
  const visit = (session: unknown, depth: number): void => {
    if (depth > LIMITS.childDepth) {
      throw new InputError(`${path}: sessions are nested deeper than the limit of ${LIMITS.childDepth}`)
    }
    for (const child of list(object(session).children)) {
      found.push(child)
      visit(child, depth + 1)
    }
  }
  const { tests, outside_tests } = object(evidence)
  for (const test of list(tests)) for (const execution of list(object(test).executions)) visit(execution, 0)
  for (const session of list(outside_tests)) visit(session, 0)
  return found
}

const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : [])
