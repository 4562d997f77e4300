import { AsyncLocalStorage } from 'node:async_hooks'
import { writeSync } from 'node:fs'
import { bundlePath } from '../basics/bundles.js'
import { now } from '../basics/clock.js'
import type { Host, Scope } from '../context/host.js'
import type { Ticket } from '../context/tickets.js'
import { DEFAULT_SETTINGS } from '../domain/options.js'
import type { Caller } from '../meter/attribution.js'
import type { Execution } from '../meter/execution.js'
import { Meter, meterOf } from '../meter/meter.js'
import { type Inheritance, programName } from '../processes/inheritance.js'
import { learnFingerprints } from '../secrets/known-secrets.js'
import { Capture } from '../transports/capture.js'
import type { Watchers } from '../transports/hooks.js'
import { watchersOf } from './watchers.js'

/** A call that comes this long after a refusal is from a loop that swallowed it. */
const SIGN_OF_A_LOOP_MS = 200

/** Captures the calls of a child process or a thread. */
export function watchersForChild(inheritance: Inheritance): Watchers {
  const { ticket, mode, lastingFolder, blocksStarter, name } = inheritance
  learnFingerprints(inheritance.secrets)
  const meterOutsideRun = new Meter({ ...DEFAULT_SETTINGS, mode })
  const host: Host = {
    scopes: new AsyncLocalStorage<Scope | undefined>(),
    get meter() {
      return ticket ? meterOf(capture.guests.callerFor(ticket).session.execution) : meterOutsideRun
    },
  }
  const capture: Capture = new Capture(host, {
    processName: name ?? programName(),
    lastingFolder,
    inheritance,
    childCaller: () => (ticket ? whomChildWorksFor(capture, ticket, inheritance.inputs) : {}),
    withholds: runawayStopper(blocksStarter),
  })
  process.once('exit', () => capture.guests.abandonCalls())
  process.on('uncaughtExceptionMonitor', dropOurFrames)
  return watchersOf(capture)
}

/** A child that crashes in a callback which we wrap must print the trace that it would print without us. */
function dropOurFrames(error: Error): void {
  if (typeof error?.stack !== 'string') return
  const ourFiles = [bundlePath('engine.cjs'), bundlePath('preload.cjs')]
  const isOurs = (line = '') => line.startsWith('    at ') && ourFiles.some((file) => line.includes(file))
  const lines = error.stack.split('\n')
  const isOurScope = (line: string, at: number) => line.includes('at AsyncLocalStorage.run') && isOurs(lines[at + 1])
  const kept = lines.filter((line, at) => !isOurs(line) && !isOurScope(line, at))
  if (kept.length < lines.length) Reflect.set(error, 'stack', kept.join('\n'))
}

/** A child works for the test that started it, and for those that write to it, for as long as they run. */
function whomChildWorksFor({ guests, board, servers }: Capture, ticket: Ticket, inputs: string[]): Caller {
  const starter = guests.callerFor(ticket).session
  const writers = inputs
    .flatMap((name) => board.read<Ticket[]>(name) ?? [])
    .concat([...servers.connected])
    .map((each) => guests.callerFor(each).session)
  const active = [starter, ...writers].filter(({ execution }) => execution.plan.test && !execution.outcome)
  const candidates = [...new Set(active.map(({ execution }) => execution))]
  if (candidates.length > 1) return { session: starter, candidates }
  // What goes on after a test was cut short is that test's runaway.
  const cutShort = writers.findLast(({ execution }) => execution.plan.test && execution.wasCutShort)
  return { session: active.at(-1) ?? cutShort ?? starter }
}

/**
 * A loop that swallows its refusals is left waiting, or its next calls would pass for those of the next test that
 * writes to this child. Under `spawnSync` the test cannot even be ended, so the child exits.
 */
function runawayStopper(blocksStarter: boolean | undefined): (refusal: Error, caller: Caller) => boolean {
  const firstRefusals = new WeakMap<Execution, number>()
  return ({ message }, { session }) => {
    const execution = session?.execution
    if (!execution?.stop || execution.books.journal.whyClosed()) return false
    const first = firstRefusals.get(execution) ?? now()
    firstRefusals.set(execution, first)
    if (now() - first < SIGN_OF_A_LOOP_MS) return false
    if (!blocksStarter) return true
    writeSync(2, `${message}\n`)
    return process.exit(1)
  }
}
