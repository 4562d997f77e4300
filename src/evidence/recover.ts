import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { codeOf, messageOf } from '../basics/error.js'
import { discardFolder, renamePatiently } from '../basics/files.js'
import { pathFrom } from '../basics/paths.js'
import type { Run, Warning } from '../domain/schema.js'
import { OPEN_MARKER } from '../journal/facts.js'
import { addUnseen, HEADER, type RunHeader } from '../journal/folder.js'
import { JournalReader } from '../journal/reader.js'
import { profileRun } from '../prompts/profile.js'
import { buildEvidence } from './build.js'
import { joinTurns } from './join-turns.js'
import { journalsOf, keptRunPath, saveEvidence, workFolder } from './store.js'
import { saveTranscripts } from './transcripts.js'

const SILENCE_OF_A_DEAD_RUN_MS = 120_000

/** Saves the evidence of runs that were killed before they could, and says what it found. */
export function recoverDeadRuns(root: string): Warning[] {
  const journals = journalsOf(root)
  return (existsSync(journals) ? readdirSync(journals) : []).flatMap((name) => {
    try {
      return recover(root, join(journals, name))
    } catch (error) {
      // Another run is just creating this journal, or has just recovered it.
      if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return []
      const message = `The journal ${join(journals, name)} of an earlier run could not be recovered, and was left in place: ${messageOf(error)}. Delete it if you do not need that run.`
      return { code: 'damaged_journal', message }
    }
  })
}

function recover(root: string, folder: string): Warning[] {
  if (isLeftOver(folder)) {
    discardFolder(folder)
    return []
  }
  const header: RunHeader = JSON.parse(readFileSync(join(folder, HEADER), 'utf8'))
  if (isAlive(header, folder)) return []
  const lastWrite = readdirSync(folder).reduce((last, name) => Math.max(last, statSync(join(folder, name)).mtimeMs), 0)
  rmSync(join(folder, OPEN_MARKER), { force: true })
  const run: Run = {
    ...header.run,
    finished_at: new Date(lastWrite).toISOString(),
    status: 'interrupted',
    stop_reason: 'the run ended before it could save its evidence',
  }
  const reader = new JournalReader(folder)
  const raw = joinTurns(reader.readAll(run), reader)
  profileRun(raw, folder)
  addUnseen(raw, header.unseen)
  const evidence = buildEvidence(raw, header.prices)
  // The folder leaves in one step, so if it is still here, no other run removed a journal while we read.
  statSync(folder)
  const path = keptRunPath(root, run.id)
  if (!existsSync(path)) saveEvidence(evidence, root)
  saveTranscripts(folder, evidence, root)
  const spent = join(workFolder(root), `${run.id}.recovered`)
  renamePatiently(folder, spent)
  discardFolder(spent)
  const message = `Recovered the evidence of an interrupted run, which these totals leave out: ${pathFrom(root, path)}`
  return evidence.totals.calls > 0 ? [{ code: 'recovered_run', message }] : []
}

/** What stayed of the folder of a run that saved its evidence. A folder that is just being made has no header either. */
function isLeftOver(folder: string): boolean {
  const names = readdirSync(folder)
  return !names.includes(HEADER) && !names.includes(OPEN_MARKER) && isSilent(folder)
}

const isSilent = (folder: string): boolean => Date.now() - statSync(folder).mtimeMs >= SILENCE_OF_A_DEAD_RUN_MS

function isAlive({ pid, host, processStart }: RunHeader, folder: string): boolean {
  // On a shared disk, another machine's process can only be judged by its heartbeat.
  if (host !== hostname()) return !isSilent(folder)
  // Containers hand out the same process id on every start.
  if (pid === process.pid) return processStart === performance.timeOrigin
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return codeOf(error) === 'EPERM'
  }
}
