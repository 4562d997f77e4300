import type { RunnerTask, RunnerTestFile } from 'vitest'
import { now, sleep } from '../../basics/clock.js'
import { originals } from '../../basics/originals.js'
import { pathFrom } from '../../basics/paths.js'
import type { Settings } from '../../domain/options.js'
import { UNSAVED_LINES } from '../../journal/facts.js'
import { JournalWriter } from '../../journal/writer.js'
import { equip } from '../../meter/equip.js'
import { Meter } from '../../meter/meter.js'
import { RunCap } from '../../meter/run-cap.js'
import { markFailed } from '../internals.js'
import type { Runtime } from './runtime.js'

const WAIT_FOR_ARRIVING_ANSWERS_MS = 1500

/** A forked worker is disconnected when the main process is killed. */
const isOrphaned = (): boolean => originals.process.connected === false

export function openFile(
  runtime: Runtime,
  task: RunnerTestFile,
  settings: Settings,
  projectRoot: string,
  journalName: string,
): void {
  const { root, runFolder } = settings
  const project = task.projectName ?? ''
  const shown = pathFrom(root, task.filepath)
  const journal = runFolder
    ? new JournalWriter(runFolder, journalName, { role: 'owner', file: shown, project, isOrphaned })
    : undefined
  const file = { file: task.filepath, project, projectRoot }
  const openRunning = () => {
    for (const test of runtime.tests.values()) test.attempt?.open()
  }
  runtime.meter = equip(new Meter(settings, { file, journal, cap: RunCap.of(settings), openRunning }))
  runtime.sources?.meterChanged()
}

export async function closeFile({ meter, tests }: Runtime, task: RunnerTestFile): Promise<void> {
  for (const test of tests.values()) test.finish()
  const deadline = now() + WAIT_FOR_ARRIVING_ANSWERS_MS
  while ([...meter.answering].some((call) => call.endsSoon) && now() < deadline) await sleep(2)

  const { journal, outside, recordings } = meter
  if (outside.stop?.classification === 'failed') markFailed(task, outside.stop.error)
  if (outside.root.knownAs !== undefined) recordings?.executionEnded(outside.identity(), undefined)
  recordings?.fileEnded({ failed: failedOutsideTests(task), partial: hasSkipped(task) })
  meter.close()
  if (journal instanceof JournalWriter && journal.unsaved)
    Object.assign(task.meta, { [UNSAVED_LINES]: journal.unsaved })
}

/** A suite has errors of its own if its import or one of its hooks failed. */
const failedOutsideTests = (task: RunnerTask): boolean =>
  task.type === 'suite' && (Boolean(task.result?.errors?.length) || task.tasks.some(failedOutsideTests))

const hasSkipped = (task: RunnerTask): boolean =>
  task.mode === 'skip' || (task.type === 'suite' && task.tasks.some(hasSkipped))
