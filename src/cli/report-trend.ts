import { statSync } from 'node:fs'
import { basename, dirname, resolve } from 'node:path'
import { messageOf } from '../basics/error.js'
import type { Evidence } from '../domain/schema.js'
import { readEvidence, readWithoutTests } from '../evidence/read.js'
import { keptRuns, OUTPUT_FOLDER } from '../evidence/store.js'
import { type Trend, trendGapsOf, trendOf, trendRun } from '../views/html/trend.js'
import { warn } from './output.js'

const WHOLE_RUNS = 30
/** Filtered and replayed runs have a limit of their own, so that reruns of one test cannot crowd out whole runs. */
const OTHER_RUNS = 10
/** Runs are compared test by test, so each is read whole. The trend goes no further back once it has read this much. */
const MOST_BYTES = 100 * 1024 * 1024

const idOf = (path: string): string => basename(path, '.json')

const kindOf = (evidence: Evidence) => (trendGapsOf(evidence).length === 0 ? 'whole' : 'other')

/** A guess that spares reading the run's tests: its totals count replayed and mocked calls together. */
const mayHaveReplayed = ({ run, totals }: Evidence): boolean =>
  totals.not_billed !== undefined && (run.mode === 'replay' || run.mode === 'auto' || run.merged_from.length > 0)

const leaveOut = (error: unknown) => warn(`${messageOf(error)}; the trend leaves it out`)

/** This run, after the earlier kept runs of its own project. */
export async function trendUpTo(evidence: Evidence, input: string): Promise<Trend> {
  const { earlier, keptHere } = keptRunsBefore(evidence, input)
  const current = trendRun(evidence)
  const points = [current]
  const room = { whole: WHOLE_RUNS, other: OTHER_RUNS }
  room[kindOf(evidence)]--
  let bytes = 0
  const ownTests = new Set(evidence.tests.map((test) => test.id))
  let sameProject = keptHere
  // Shards are in their merged run already.
  const merged = new Set(evidence.run.merged_from)

  for (const path of earlier.reverse()) {
    if (room.whole === 0 || bytes > MOST_BYTES) break
    if (merged.has(idOf(path))) continue
    const totalsOnly = await readWithoutTests(path).catch(leaveOut)
    if (!totalsOnly) continue
    for (const part of totalsOnly.run.merged_from) merged.add(part)
    if (room.other <= 0 && (mayHaveReplayed(totalsOnly) || kindOf(totalsOnly) === 'other')) continue

    const run = await readEvidence(path).catch(leaveOut)
    if (!run) continue
    if (run.tests.some((test) => ownTests.has(test.id))) sameProject = true
    bytes += statSync(path).size
    room[kindOf(run)]--
    points.unshift(trendRun(run, evidence.pricing))
  }
  return trendOf(sameProject ? points : [current])
}

function keptRunsBefore({ run }: Evidence, input: string): { earlier: string[]; keptHere: boolean } {
  const folder = dirname(resolve(input))
  const outputFolder = [folder, dirname(folder)].find((each) => basename(each) === OUTPUT_FOLDER)
  const kept = keptRuns(outputFolder ? dirname(outputFolder) : '.')
  // Evidence outside an output folder may be another project's. It gets a trend only if its run is among those kept here.
  const keptHere = kept.some((path) => idOf(path) === run.id || run.merged_from.includes(idOf(path)))
  if (!keptHere && !outputFolder) return { earlier: [], keptHere }
  return { earlier: kept.filter((path) => idOf(path) < run.id), keptHere }
}
