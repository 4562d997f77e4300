import { existsSync, statSync } from 'node:fs'
import { relative } from 'node:path'
import type { Command } from 'commander'
import { ourCommand } from '../basics/command.js'
import { InputError } from '../basics/error.js'
import { groupBy } from '../basics/groups.js'
import { inMebibytes, LIMITS } from '../basics/limits.js'
import { recordsOfRun } from '../domain/raw.js'
import type { Evidence, Pricing } from '../domain/schema.js'
import { buildEvidence } from '../evidence/build.js'
import { mergePricing, mergeRuns } from '../evidence/merge.js'
import { readEvidence, readWithoutTests } from '../evidence/read.js'
import { serialise } from '../evidence/serialise.js'
import { keptRunPath, latestEvidence, newRunId } from '../evidence/store.js'
import type { SavedRun } from '../evidence/transcript-lines.js'
import { carryTranscripts } from '../evidence/transcripts.js'
import { fillIn } from '../pricing/fill-in.js'
import { loadPrices } from '../pricing/load.js'
import { sum } from '../stats/intervals.js'
import { summary } from '../views/summary.js'
import { addCommand, canonical, print, refuseToReplace, warn, writeOutput } from './output.js'

// `reprice` and `merge` both build new evidence from saved evidence.

interface Flags {
  json?: boolean
  prices?: string
  output?: string
  overwrite?: boolean
}

export function addReprice(program: Command): void {
  addCommand(program, 'reprice', {
    description: 'Apply new rates to saved evidence, without a rerun.',
    example: 'reprice --prices 2027.toml --output repriced.json',
    json: 'print the new evidence',
  })
    .argument('[evidence]', 'the run to reprice', latestEvidence())
    .option('--prices <file>', 'the new rates (default: the nearest pricing.toml)')
    .option('-o, --output <file>', 'where to save the result')
    .option('--overwrite', 'save the result over the input')
    .action(async (input: string, flags: Flags) => {
      const prices = loadPrices(flags.prices ?? (process.env.QUICKSTARTED_PRICES || undefined))
      if (!prices) throw new InputError('there is no pricing.toml here or above; name a price file with --prices')
      const evidence = await readEvidence(input)
      const repriced = buildEvidence(evidence, prices)
      const output = flags.output ?? (flags.overwrite ? input : undefined)
      deliver(repriced, [{ path: input, evidence }], { ...flags, output })
      if (output && canonical(output) === canonical(latestEvidence())) await completeKeptRun(repriced, prices)
    })
}

/**
 * After the latest evidence is repriced, its copy among the kept runs gains the rates that it lacked, or `runs` would
 * show it as partial for good. The rates that it had stay, since they are what was paid at the time.
 */
async function completeKeptRun({ run, totals }: Evidence, prices: Pricing): Promise<void> {
  const path = keptRunPath('.', run.id)
  if (!existsSync(path)) return
  let kept = await readWithoutTests(path)
  if (kept.totals.cost_status !== 'complete') kept = withRatesFilledIn(await readEvidence(path), prices, path)
  if (kept.totals.estimated_cost_usd === totals.estimated_cost_usd) return
  const command = ourCommand(['reprice', relative('.', path), '--overwrite'])
  warn(`runs and the trend keep this run at its own rates. If those were wrong, correct them with: ${command}`)
}

function withRatesFilledIn(kept: Evidence, prices: Pricing, path: string): Evidence {
  const completed = buildEvidence(kept, fillIn(kept.pricing, prices))
  // An added entry may match a model more closely than the one that priced it, and so change a cost that was known.
  const after = recordsOfRun(completed)
  const keepsKnownCosts = recordsOfRun(kept).every(
    ({ cost_status, estimated_cost_usd }, at) =>
      cost_status !== 'complete' || estimated_cost_usd === after[at]?.estimated_cost_usd,
  )
  if (!keepsKnownCosts) return kept
  writeOutput(path, serialise(completed))
  return completed
}

export function addMerge(program: Command): void {
  addCommand(program, 'merge', {
    description: "Join shards' evidence files. A run that is given twice counts once.",
    example: 'merge shard-1.json shard-2.json --output all.json',
    json: 'print the merged evidence',
  })
    .argument('<evidence...>')
    .option('--prices <file>', 'rates for all runs (default: those saved with them)')
    .option('-o, --output <file>', 'where to save the result')
    .option('--overwrite', 'allow --output to name one of the inputs')
    .action(async (inputs: string[], flags: Flags) => {
      const saved = await readAll(inputs)
      const runs = saved.map(({ evidence }) => evidence)
      const prices =
        flags.prices === undefined ? mergePricing(runs.map(({ pricing }) => pricing)) : loadPrices(flags.prices)
      deliver(buildEvidence(mergeRuns(runs, newRunId()), prices), saved, flags)
    })
}

/** Refuses files that together pass the limit on evidence, since no command could read their merge. */
function readAll(inputs: string[]): Promise<SavedRun[]> {
  const paths = [...groupBy(inputs, canonical).values()].map(([path]) => path)
  const bytes = sum(paths.map((path) => statSync(path, { throwIfNoEntry: false })?.size ?? 0))
  if (paths.length > 1 && bytes > LIMITS.evidenceBytes) {
    throw new InputError(
      `together the files are larger than the limit of ${inMebibytes(LIMITS.evidenceBytes)}; merge fewer of them`,
    )
  }
  return Promise.all(paths.map(async (path) => ({ path, evidence: await readEvidence(path) })))
}

function deliver(evidence: Evidence, inputs: SavedRun[], { json, output, overwrite }: Flags): void {
  if (output !== undefined) {
    const paths = inputs.map(({ path }) => path)
    if (!overwrite) refuseToReplace(output, paths, 'name another file, or add --overwrite')
    writeOutput(output, serialise(evidence))
    carryTranscripts(inputs, output)
  }
  print(json, evidence, () => [
    ...summary(evidence),
    { heading: output === undefined ? 'Nothing was saved; add --output FILE' : `Saved to ${output}` },
  ])
}
