import * as z from 'zod/mini'
import { maybe, optional } from './parts.js'
import { finding } from './profile.js'
import { pricing } from './rates.js'
import { run } from './run.js'
import { sessionFields } from './session.js'
import { test } from './test.js'
import { totals } from './totals.js'

const warning = z.object({ code: z.string(), message: z.string() })

const outsideTests = z.object({ ...sessionFields, file: z.string() })

export const evidenceSchema = z.object({
  schema_version: z.literal(1),
  run,
  /** The rates that were used, or `null` without a price file. */
  pricing: maybe(pricing),
  models_without_pricing: z.array(z.string()),
  warnings: z.array(warning),
  /** What could be saved, the largest first. */
  findings: optional(z.array(finding)),
  /** Live calls in all tests and outside them. */
  totals,
  models: z.record(z.string(), totals),
  /** Only tests that used a model. */
  tests: z.array(test),
  outside_tests: z.array(outsideTests),
})

export type Evidence = z.infer<typeof evidenceSchema>
export type Warning = z.infer<typeof warning>
