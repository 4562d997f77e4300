import type { Evidence } from '../../domain/schema.js'
import { buildEvidence } from '../../evidence/build.js'
import type { RunCap } from '../../meter/run-cap.js'
import type { LiveRun } from '../../run/live-run.js'
import type { Priced } from './shards.js'

/**
 * Vitest runs global teardowns after its reporters, so their calls go to a journal of their own, `late`. This ends it,
 * and gives the evidence of the run that had ended with those calls added, or nothing if there were none.
 */
export function withTeardownCalls(
  { raw, prices }: Priced,
  late: LiveRun,
  cap: RunCap | undefined,
): Evidence | undefined {
  const { outside_tests, warnings } = late.finish(undefined, undefined)
  if (outside_tests.length === 0) return undefined
  const stop_reason = raw.run.stop_reason ?? cap?.stopReason() ?? null
  const whole = {
    ...raw,
    run: { ...raw.run, stop_reason, status: stop_reason === null ? raw.run.status : 'interrupted' },
    outside_tests: [...raw.outside_tests, ...outside_tests],
    warnings: [...raw.warnings, ...warnings],
  }
  return buildEvidence(whole, prices)
}
