import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { InputError } from '../basics/error.js'
import { copyAtomically, parseJson, readText, writeAtomically } from '../basics/files.js'
import { LIMITS } from '../basics/limits.js'
import type { Evidence, UsageRecord } from '../model/schema.js'
import { TRANSCRIPT_SUFFIX, type Transcripts } from '../model/transcripts.js'
import { sourcesOf } from './merge.js'
import { keptRunPath } from './store.js'
import { TranscriptAssembler } from './transcript-assembler.js'

export const transcriptsBeside = (evidencePath: string): string =>
  `${evidencePath.replace(/\.json$/i, '')}.transcripts.jsonl`

/** Joins the transcripts in a run's folder into one file beside each copy of its evidence. */
export function saveTranscripts(
  runFolder: string | undefined,
  evidence: Evidence,
  root: string,
  latest?: string,
): void {
  const names = runFolder && existsSync(runFolder) ? readdirSync(runFolder) : []
  const files = names.filter((name) => name.endsWith(TRANSCRIPT_SUFFIX)).map((name) => join(runFolder ?? '', name))
  if (files.length === 0) {
    // An earlier run's prompts must not be uploaded along with this run's evidence.
    if (latest) rmSync(transcriptsBeside(latest), { force: true })
    return
  }
  const kept = keptRunPath(root, evidence.run.id)
  const [first, second] = [existsSync(kept) ? kept : undefined, latest].filter((path) => path !== undefined)
  if (first) writeAtomically(transcriptsBeside(first), joined(evidence.run.id, files))
  if (first && second) copyAtomically(transcriptsBeside(first), transcriptsBeside(second))
}

function* joined(run: string, files: readonly string[]): Generator<string> {
  yield `${JSON.stringify({ run })}\n`
  for (const file of files) {
    const text = readFileSync(file, 'utf8')
    // A process that was killed may have left half a line.
    yield text.slice(0, text.lastIndexOf('\n') + 1)
  }
}

/**
 * The transcripts of these records. They lie beside the evidence or, for repriced and merged evidence, beside the kept
 * runs that it came from.
 */
export function readTranscripts(evidencePath: string, { run }: Evidence, records: readonly UsageRecord[]): Transcripts {
  const wanted = new Set(sourcesOf(run))
  const roots = ['.', dirname(dirname(evidencePath))]
  const kept = roots.flatMap((root) => [...wanted].map((id) => keptRunPath(root, id)))
  const assembler = new TranscriptAssembler(new Set(records.map(({ transcript }) => transcript)))
  const runs = wanted.size

  for (const path of [evidencePath, ...kept].map(transcriptsBeside)) {
    if (wanted.size === 0 || !existsSync(path)) continue
    let isWanted = false
    for (const [at, text] of readText(path, LIMITS.evidenceBytes).split('\n').entries()) {
      if (text.trim() === '') continue
      const place = `${path}, line ${at + 1}`
      const line = parseJson(text, place) as { run?: string } | null
      if (line?.run !== undefined) isWanted = wanted.delete(line.run)
      else if (isWanted) assembler.add(line, place)
    }
  }
  if (wanted.size === runs) {
    throw new InputError(
      `${transcriptsBeside(evidencePath)}: there are no transcripts of this run; run the suite with --transcripts`,
    )
  }
  return assembler.transcripts
}
