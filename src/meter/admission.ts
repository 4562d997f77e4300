import { sleep } from '../basics/clock.js'
import { messageOf } from '../basics/error.js'
import type { RawRecord } from '../domain/raw.js'
import type { StopCause, TimedOut } from '../journal/facts.js'
import type { RecordedAnswer } from '../replay/player.js'
import { isListed, type LocalAnswer, type ModelRequest } from '../wire/request.js'
import type { RequestShape } from '../wire/request-shape.js'
import type { RequestChange } from '../wire/swap.js'
import { type Attribution, attribute, type Caller } from './attribution.js'
import { noteRefusal } from './bystanders.js'
import { Call, type CallPlan } from './call.js'
import { type Stop, stopFor } from './execution.js'
import { refusalOf, refuse } from './guards.js'
import { shapeFor } from './learnt-routes.js'
import type { Meter } from './meter.js'
import type { Observer } from './observer.js'
import { reachesAppInReplay, takeOverFrom } from './own-hop.js'
import { applySwaps, type Swapping, swapNotes } from './swap.js'
import { CallTurn } from './turn.js'

/** Slows an agent that goes on looping after its test has ended. */
const LATE_REFUSAL_MS = 100

const TOO_LATE: StopCause = {
  classification: 'interrupted',
  message: 'the test ended while this call waited for its turn',
}

const NEVER_ANSWERED: StopCause = {
  classification: 'failed',
  message: 'this call got no answer when it was recorded. The mode auto asks again',
}

/** Withdraws a request that is waiting for its turn. */
export type GiveUp = () => void

/** The meter's answer to "may this request go?". */
export type Admission =
  | { action: 'pass'; observer: Observer; change?: RequestChange }
  | { action: 'serve'; answer: LocalAnswer }
  | {
      action: 'refuse'
      error: Error
      /** When to tell the caller. An agent that swallows instant refusals would starve every timer. */
      ready: Promise<void>
    }

/** The one question that a source asks. `meter` is the one of the process that the request leaves. */
export function admitInTurn(
  meter: Meter,
  request: ModelRequest,
  caller: Caller,
  act: (admission: Admission) => void,
): GiveUp {
  const application = apply(meter, request, caller)
  const { turn } = application
  if (!turn) {
    const admission = admissionOf(claim(application), application)
    let isWanted = true
    const due = application.recorded.answer?.due
    if (due) void due.then(() => isWanted && act(admission))
    else act(admission)
    return () => {
      isWanted = false
    }
  }
  return turn.wait(() => {
    const claimed = turn.isTooLate ? stopFor(TOO_LATE) : claim(application)
    if (claimed instanceof Call && turn.isCrowdedOut()) {
      claimed.end('withdrawn')
      return false
    }
    act(admissionOf(claimed, application))
    return true
  })
}

/** Asks the same for a request that cannot be held back. */
export function admit(meter: Meter, request: ModelRequest, caller: Caller): Admission {
  const application = apply(meter, request, caller)
  application.turn?.skip()
  return admissionOf(claim(application), application)
}

/** All that is settled about a request before it waits for its turn. */
interface Application extends CallPlan, Swapping {
  recorded: Recorded
}

function apply(meter: Meter, given: ModelRequest, caller: Caller): Application {
  const attribution = attribute(meter, caller)
  const { execution } = attribution.session
  const served = caller.serving?.session.execution === execution ? caller.serving : undefined
  const givenShape = shapeFor(execution, given)
  const { model, likelihood, receiver } = givenShape
  const isCall = likelihood !== 'unlikely'
  const outer = served && isCall ? takeOverFrom(served) : undefined
  // A request that a server passes on has been swapped, and has had its turn, on its way there.
  const passedOn = outer?.record?.requested_model === model ? outer : undefined
  const swappedFrom = passedOn?.record?.swapped_from
  const maySwap = isCall || (model !== null && receiver === 'vendor')
  const swapping: Swapping = maySwap
    ? applySwaps(swappedFrom ? { ...given, swappedFrom } : given, attribution)
    : { request: given }
  const { request, change, failure } = swapping
  const shape = change ? shapeFor(execution, request) : givenShape
  if (request.swappedFrom && !failure) swapNotes().noteTouched(execution.books, request, shape.model)

  const recorded = failure ? {} : findRecording(attribution, request, shape)
  const origin = originOf(request, recorded.answer, attribution)
  const mayGo = isCall && origin === 'live' && !failure && !recorded.miss
  const turn = mayGo
    ? CallTurn.for(attribution, request, shape.model, passedOn?.isFirst === true && !change)
    : undefined
  const process = caller.process ?? meter.process
  return { attribution, request, shape, origin, served, process, turn, change, failure, recorded }
}

/** Asks the guards, and puts the call in the books if they let it go. */
function claim(application: Application): Call | Stop {
  const { attribution, shape, origin, failure, recorded } = application
  if (failure) return refuse(attribution, failure)
  const isCall = shape.likelihood !== 'unlikely'
  const stop = isCall ? refusalOf(attribution, { billed: origin === 'live' }) : undefined
  if (stop) return stop
  if (recorded.miss) return refuse(attribution, missOf(recorded.miss))
  const call = new Call(application)
  return (isCall && book(call, attribution)) || call
}

function admissionOf(call: Call | Stop, { attribution, request, shape, change, recorded }: Application): Admission {
  if (!(call instanceof Call)) return refusal(call, attribution)
  const { session } = attribution
  if (shape.likelihood !== 'unlikely') session.execution.noteRequest(session, request)
  if (recorded.answer) {
    call.replay(recorded.answer)
    const timedOut = recorded.answer.timedOut && session.execution.timeOutAsRecorded(recorded.answer.timedOut)
    if (timedOut) return refusal(timedOut, attribution)
    if (recorded.answer.broke) return refusal(stopFor(NEVER_ANSWERED), attribution)
    return { action: 'serve', answer: recorded.answer }
  }
  call.startRecording(request)
  return { action: 'pass', observer: call, change }
}

function refusal({ error }: Stop, attribution: Attribution): Admission {
  noteRefusal(attribution)
  return { action: 'refuse', error, ready: sleep(attribution.session.execution.outcome ? LATE_REFUSAL_MS : 0) }
}

/** Notes the call before it goes, and only then checks that the note holds. So no race can let one go uncounted. */
function book(call: Call, attribution: Attribution): Stop | undefined {
  const { execution } = attribution.session
  call.begin()
  const lostRace = call.holdsTurn && execution.hasLostRaceForTurn()
  const closed = execution.books.journal.whyClosed()
  if (!closed && !lostRace) return undefined
  call.end('withdrawn')
  if (!closed && execution.budget) return refuse(attribution, execution.budget.exhausted('max_turns'))
  return refuse(attribution, { classification: 'interrupted', message: `${closed}, so this call could not be counted` })
}

function originOf(
  request: ModelRequest,
  recorded: LocalAnswer | undefined,
  { session }: Attribution,
): RawRecord['origin'] {
  if (recorded) return 'replay'
  return isListed(request.host, session.execution.books.settings.mockHosts) ? 'mock' : 'live'
}

/** The recorded answer or, where the request may not go without one, why there is none. */
interface Recorded {
  answer?: RecordedAnswer
  /** It also warns, so it is asked only if no guard refuses the call: a budget may have done so when recording too. */
  miss?: () => string
}

function missOf(explain: () => string): StopCause {
  const cause = { classification: 'failed', replayMiss: true } as const
  try {
    return { ...cause, message: explain() }
  } catch (error) {
    return { ...cause, message: messageOf(error) }
  }
}

function findRecording({ session }: Attribution, request: ModelRequest, shape: RequestShape): Recorded {
  const { execution } = session
  const { recordings, settings } = execution.books
  if (settings.mode !== 'replay' && settings.mode !== 'auto') return {}
  try {
    const stillApplies = (timedOut: TimedOut) => execution.hasLimitWithin(timedOut)
    const answer = request.unreplayable ? undefined : recordings?.find(execution.identity(), request, stillApplies)
    if (answer) return { answer }
    const needsRecording = shape.likelihood !== 'unlikely' || request.route.polls !== undefined
    if (settings.mode === 'auto' || !needsRecording) return {}
    if (reachesAppInReplay(shape, () => recordings?.wasPassedOn(execution.identity(), request))) return {}
    return {
      miss: () =>
        request.unreplayable ?? recordings?.explainMiss(execution.identity(), request) ?? 'nothing is recorded',
    }
  } catch (error) {
    return { miss: () => messageOf(error) }
  }
}
