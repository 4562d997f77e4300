import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { writeAtomically } from '../basics/files.js'
import { onRealDisk } from '../basics/node-internals.js'
import type { FileIdentity } from '../domain/identity.js'
import { DEFAULT_SETTINGS, type Settings } from '../domain/options.js'
import { JournalWriter } from '../journal/writer.js'
import type { Caller } from '../meter/attribution.js'
import { equip } from '../meter/equip.js'
import type { Entry, Session } from '../meter/execution.js'
import { Meter, meterOf } from '../meter/meter.js'
import { RunCap } from '../meter/run-cap.js'
import type { SessionAddress } from '../meter/shared-state.js'

/** All that another process needs to make calls for a session. */
export interface Ticket extends SessionAddress {
  runFolder: string
}

const settingsPath = (runFolder: string, journal: string): string => join(runFolder, `${journal}.settings`)

/** Gives nothing outside a run, where nothing is saved or shared. */
export function ticketFor(session: Session, call?: Entry): Ticket | undefined {
  const { shared, settings, file, journal } = meterOf(session.execution)
  const { runFolder } = settings
  if (!runFolder) return undefined
  const path = settingsPath(runFolder, journal.name)
  try {
    onRealDisk(() => {
      if (existsSync(path) || journal.whyClosed()) return
      writeAtomically(path, JSON.stringify({ settings, file }, keepPatterns))
    })
  } catch {
    // Without the settings, the holder of the ticket refuses its calls.
  }
  return { runFolder, ...shared.addressOf(session, call) }
}

/** `JSON.stringify` would write a regular expression as `{}`. */
function keepPatterns(_key: string, value: unknown): unknown {
  const isPattern = Object.prototype.toString.call(value) === '[object RegExp]'
  return isPattern ? { source: (value as RegExp).source, flags: (value as RegExp).flags } : value
}

/** A server that the whole suite uses would otherwise keep a meter and an open journal for every test file. */
const MOST_METERS = 32

/** The meters through which this process takes part in test files that others run. */
export class GuestMeters {
  private readonly meters = new Map<string, Meter>()

  constructor(private readonly processName: string) {}

  /** The session that a ticket names. `own` is the meter of the file that this process runs, if any. */
  callerFor(ticket: Ticket, own?: Meter): Caller & { session: Session } {
    const isOwn = own?.journal.name === ticket.journal && own.settings.runFolder === ticket.runFolder
    const { shared, outside } = isOwn ? own : this.meterFor(ticket)
    return shared.find(ticket, outside.root)
  }

  /** Ends the calls that are still under way, so that what they got is booked and recorded. */
  abandonCalls(): void {
    for (const meter of this.meters.values()) {
      for (const call of [...meter.answering]) call.end('abandoned')
      meter.close()
    }
  }

  private meterFor(ticket: Ticket): Meter {
    const name = join(ticket.runFolder, ticket.journal)
    const known = this.meters.get(name)
    if (known && known.shared.followedFrom <= ticket.offset) return known
    const meter = this.join(ticket)
    this.meters.set(name, meter)
    for (const [oldName, old] of this.meters) {
      if (this.meters.size <= MOST_METERS) break
      old.close()
      this.meters.delete(oldName)
    }
    return meter
  }

  private join({ runFolder, journal: name, offset }: Ticket): Meter {
    const { settings, file } = readSettings(settingsPath(runFolder, name))
    const journal = new JournalWriter(runFolder, name, { role: 'guest', followFrom: offset })
    const meter = new Meter(settings, { file, journal, cap: RunCap.of(settings), process: this.processName })
    meter.shared.followedFrom = offset
    return equip(meter)
  }
}

function readSettings(path: string): { settings: Settings; file?: FileIdentity } {
  try {
    return JSON.parse(onRealDisk(() => readFileSync(path, 'utf8')))
  } catch {
    return { settings: { ...DEFAULT_SETTINGS, refuseLive: 'the run is over, so this call could not be counted' } }
  }
}
