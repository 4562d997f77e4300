import type { Evidence } from '../domain/schema.js'
import { readEvidence } from '../evidence/read.js'
import { latestEvidence, unsavedRuns } from '../evidence/store.js'
import { warn } from './output.js'

/** Reads evidence for a view. It warns if the latest saved run is older than one that is still going or was killed. */
export async function openRun(path: string): Promise<Evidence> {
  const evidence = await readEvidence(path)
  if (path === latestEvidence() && unsavedRuns('.').some((id) => id > evidence.run.id)) {
    warn(
      'a later run is still going or was killed, so this is the one before it. quickstarted runs recovers a killed run',
    )
  }
  return evidence
}
