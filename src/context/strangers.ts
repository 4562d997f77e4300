import { randomName } from '../basics/originals.js'
import type { Undo } from '../basics/patch.js'
import { GLOBAL_JOURNAL } from '../journal/facts.js'
import { attribute } from '../meter/attribution.js'
import type { Execution, Session } from '../meter/execution.js'
import { meterOf } from '../meter/meter.js'
import type { Scope } from './host.js'
import type { ProcessContext } from './process-context.js'
import { type Ticket, ticketFor } from './tickets.js'

// A browser, `curl` or Python does not say for which test it sends a request. A global setup's server belongs to no
// test file either, so it goes by which files have such a program running.

const NOTE = 'stranger-'

const isGlobal = ({ host }: ProcessContext): boolean => host.meter.journal.name === GLOBAL_JOURNAL

/** Notes that a program which is not Node starts for a session. Gives the function to call when it has ended. */
export function announceStranger(context: ProcessContext, session: Session): Undo | undefined {
  const { shared, settings } = meterOf(session.execution)
  if (!settings.hasGlobalSetup || isGlobal(context)) return undefined
  const removeGuest = shared.addGuest()
  const name = NOTE + randomName()
  context.board.post(name, ticketFor(session))
  return () => {
    removeGuest()
    context.board.remove(name)
  }
}

/** The scope of a request whose sender is not known. */
export function scopeOfStranger(context: ProcessContext): Scope {
  const tickets = isGlobal(context) ? context.board.readAll<Ticket>(NOTE) : []
  const candidates = [...new Set(tickets.flatMap((ticket) => testsBehind(context, ticket)))]
  const [only] = candidates
  if (!only) return { servesStranger: true }
  if (candidates.length === 1) return { servesStranger: true, session: only.root }
  return { servesStranger: true, session: context.attribute(undefined).session, candidates }
}

/** The running tests that a program may be working for. */
function testsBehind({ guests }: ProcessContext, ticket: Ticket): Execution[] {
  const { execution } = guests.callerFor(ticket).session
  // A closed journal means that the note is stale: left by a killed worker, or by an earlier run in watch mode.
  if (execution.books.journal.whyClosed()) return []
  if (execution.plan.test && !execution.outcome) return [execution]
  const { session, rivals } = attribute(meterOf(execution), {})
  return session.execution.plan.test ? [session.execution] : rivals
}
