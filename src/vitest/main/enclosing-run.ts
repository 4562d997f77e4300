import { GuestMeters } from '../../context/tickets.js'
import { isOffline, type Settings } from '../../domain/options.js'
import { recordsOfRun } from '../../domain/raw.js'
import type { Evidence } from '../../domain/schema.js'
import { newEntry } from '../../meter/entry.js'
import type { Entry, Session } from '../../meter/execution.js'
import { bookUnmetered } from '../../meter/unmetered.js'
import { inherited } from '../../processes/inheritance.js'
import { workerState } from '../internals.js'
import { installedRuntime } from '../worker/runtime.js'

const NAME = 'vitest'

/** The metered run whose test has started this Vitest, if there is one. */
export function enclosingRun(): EnclosingRun | undefined {
  const { ticket, mode } = inherited() ?? {}
  const starter = workerState() && installedRuntime()?.sources?.capture.children.starter()
  if (starter) return new EnclosingRun(starter.execution.books.settings.mode, starter)
  return mode && new EnclosingRun(mode, ticket && new GuestMeters(NAME).callerFor(ticket).session)
}

/** A nested run meters its own tests. When it ends, what it spent is booked to the test that started it as well. */
class EnclosingRun {
  readonly refuseLive: string | undefined
  private placeholder: Entry | undefined

  constructor(
    mode: Settings['mode'],
    private readonly starter: Session | undefined,
  ) {
    if (isOffline(mode)) this.refuseLive = `the run that started this one is in ${mode} mode, so no live call is made`
  }

  /** Books this run as unmetered until `end`, so that the enclosing run's cost is `partial` if this one is killed. */
  begin(): void {
    this.placeholder ??= this.starter && bookUnmetered(this.starter, NAME)
  }

  end(evidence: Evidence): void {
    const { starter } = this
    if (!starter) return
    for (const priced of recordsOfRun(evidence)) {
      const { priced_as, estimated_cost_usd, cost_status, cost_notes, true_cost, attribution, ...record } = priced
      if (record.origin !== 'live') continue
      const entry = newEntry(starter, { placeholder: record.usage_gap === 'unmetered' })
      entry.write([{ ...record, process: record.process ?? NAME }])
    }
    this.placeholder?.write([])
    this.placeholder = undefined
  }
}
