import type { TestModule, Vitest } from 'vitest/node'
import { plural } from '../../basics/numbers.js'
import { unseenOutsideTests } from '../../domain/gaps.js'
import type { RawRun } from '../../domain/raw.js'
import type { Pricing } from '../../domain/schema.js'
import { mergePricing, mergeRuns } from '../../evidence/merge.js'
import { newRunId } from '../../evidence/store.js'
import { takeMeta, writesBlob } from '../internals.js'

const SHARD_FACTS = 'quickstarted_shard'

/** A run's facts with the rates that it had. */
export interface Priced {
  raw: RawRun
  prices: Pricing | null
}

/** A blob report holds each file's `meta`, so the shard's facts ride on its first file. The others get a mark. */
export function addToBlob(vitest: Vitest, modules: readonly TestModule[], shard: Priced): void {
  if (!writesBlob(vitest)) return
  for (const [at, module] of modules.entries())
    Object.assign(module.meta(), { [SHARD_FACTS]: at === 0 ? JSON.stringify(shard) : '' })
}

/** Joins the shards under `--merge-reports`. Rates on this machine win over those that the shards had. */
export function readFromBlobs(modules: readonly TestModule[], fallback: RawRun, prices: Pricing | null): Priced {
  const marks = modules.map((module) => takeMeta(module, SHARD_FACTS))
  const shards = marks.flatMap((mark): Priced[] => (mark ? [JSON.parse(mark)] : []))
  const runs = shards.map((shard) => shard.raw)
  const raw = runs.length > 0 ? mergeRuns(runs, newRunId()) : fallback
  const uncaptured = marks.filter((mark) => mark === undefined).length
  if (uncaptured > 0) {
    const reason = `${plural(uncaptured, 'test file')} ran without quickstarted`
    raw.warnings.push({
      code: 'shard_not_captured',
      message: `${reason}, so their usage is missing. Give each shard --reporter=blob --reporter=quickstarted.`,
    })
    raw.outside_tests.push(unseenOutsideTests('shards without quickstarted'))
    raw.run = { ...raw.run, filtered: true, filtered_by: [...new Set([...raw.run.filtered_by, 'shard' as const])] }
  }
  return { raw, prices: prices ?? mergePricing(shards.map((shard) => shard.prices)) }
}
