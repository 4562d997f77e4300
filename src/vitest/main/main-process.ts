import { DEFAULT_SETTINGS, type Settings } from '../../domain/options.js'
import { GLOBAL_JOURNAL } from '../../journal/facts.js'
import { JournalWriter } from '../../journal/writer.js'
import { attachPace } from '../../meter/equip.js'
import { Meter } from '../../meter/meter.js'
import { attachProfiler } from '../../meter/profiler.js'
import { RunCap } from '../../meter/run-cap.js'
import { isWorkerEntry } from '../internals.js'
import { startRuntime } from '../worker/start.js'

/** The file and the process that evidence names for the main process's own calls. */
export const GLOBAL_SETUP = '(global setup)'
const NOT_REPLAYABLE =
  'a model call of a global setup, or one that its server makes for no known test, cannot be replayed. Move that to beforeAll'

const startMainRuntime = () => startRuntime({ processName: GLOBAL_SETUP, isInfrastructure: isWorkerEntry })

/** Under `plan`, config files and global setups run in this process, and must not spend. Gives the meter that refuses. */
export function refuseCallsInMainProcess(): Meter {
  const runtime = startMainRuntime()
  runtime.meter = new Meter({ ...DEFAULT_SETTINGS, mode: 'plan' })
  runtime.sources?.meterChanged()
  return runtime.meter
}

/** Captures the calls of global setups and of the servers that they start. Gives the function that ends it. */
export function captureMainProcess(settings: Settings & { runFolder: string }): () => void {
  const runtime = startMainRuntime()
  const outsideRefusal = settings.mode === 'replay' ? NOT_REPLAYABLE : undefined
  const journal = new JournalWriter(settings.runFolder, GLOBAL_JOURNAL, {
    role: 'owner',
    file: GLOBAL_SETUP,
    project: '',
  })
  const meter = new Meter(settings, { journal, cap: RunCap.of(settings), outsideRefusal })
  attachPace(meter)
  attachProfiler(meter)
  runtime.meter = meter
  runtime.sources?.meterChanged()
  return () => {
    meter.close()
    // A program that goes on after Vitest has closed makes calls of its own.
    if (runtime.meter === meter) runtime.meter = new Meter({ ...settings, runFolder: undefined }, { outsideRefusal })
  }
}
