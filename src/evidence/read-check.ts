import * as z from 'zod/mini'
import { quickCheck } from '../basics/validate.js'
import { type Evidence, evidenceSchema } from '../domain/schema/evidence.js'
import { execution } from '../domain/schema/execution.js'
import { record } from '../domain/schema/record.js'
import { sessionFields } from '../domain/schema/session.js'
import { test } from '../domain/schema/test.js'
import { totals } from '../domain/schema/totals.js'

// The schema of evidence, compiled in parts. As one function it takes twice as long, and zod compiles no recursion.

const compiled = <T>(schema: z.ZodMiniType<T>) => z.custom<T>(quickCheck(schema))

const quickTotals = compiled(totals)
const sessionParts = {
  records: z.array(compiled(record)),
  children: z.array(z.custom((child): boolean => isSession(child))),
  totals: quickTotals,
}
const isSession = quickCheck(z.object({ ...sessionFields, ...sessionParts }))

const quickTest = z.extend(test, {
  experiment: z.optional(compiled(test.shape.experiment)),
  totals: quickTotals,
  executions: z.array(compiled(z.extend(execution, sessionParts))),
  comparison: z.optional(compiled(test.shape.comparison)),
})

const quickEvidence = z.extend(evidenceSchema, {
  models: z.record(z.string(), quickTotals),
  tests: z.array(compiled(quickTest)),
})

/** Far quicker than `validate` on a large run, but it names no fault. */
export const isEvidence = (value: unknown): value is Evidence => z.validate(quickEvidence, value)
