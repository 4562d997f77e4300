import type { Evidence } from '../domain/schema.js'
import { readEvidence } from '../evidence/read.js'
import { latestEvidence, unsavedRuns } from '../evidence/store.js'
import { warn } from './output.js'

/** Reads evidence to look at. Whoever asks for the latest must know if it is not of the run that they just made. */
export async function openRun(path: string): Promise<Evidence> {
  const evidence = await readEvidence(path)
  if (path === latestEvidence() && unsavedRuns('.').some((id) => id > evidence.run.id)) {
    warn(
      'a later run is still going or was killed, so this is the one before it. quickstarted runs recovers a killed run',
    )
  }
  return evidence
}
