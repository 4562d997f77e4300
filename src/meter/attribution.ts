import type { BudgetPool } from './budget-pool.js'
import type { Entry, Execution, Session } from './execution.js'
import type { Meter } from './meter.js'

/** Where a call comes from, as far as its source can tell. */
export interface Caller {
  /** The session in whose context the code runs, or whose request it is serving. */
  session?: Session
  /** The code was tied to that session on purpose, as by `usage.bind`. */
  bound?: boolean
  /** For code that began in a suite's hooks: whether that suite has no test under way, so that it works for a hook. */
  isInHook?(): boolean
  /** The program that makes the call, where that is not the one that meters it. */
  process?: string
  /** The request on a model route that the code is serving. */
  serving?: Entry
  /** Running executions that all have work with the calling process, which cannot tell whose this is. */
  candidates?: Execution[]
}

export interface Attribution extends Pick<Caller, 'isInHook'> {
  session: Session
  /** Running executions that may be the true owner. If there are any, the attribution is uncertain. */
  rivals: Execution[]
  /** For a call of one that was cut short: the running executions, of which one may be waiting for it in a queue. */
  bystanders?: Execution[]
}

/** Decides whose call it is. It changes nothing, since the request may turn out to be no model call. */
export function attribute(meter: Meter, { session, bound, isInHook, candidates }: Caller): Attribution {
  if (candidates) return amongRunning(meter, session, candidates)
  if (session && isInHook?.()) return { session, rivals: [], isInHook }
  if (!session || isBetweenTests(session.execution)) return amongRunning(meter, session, runningIn(meter))

  const { execution } = session
  if (!execution.outcome || bound) return { session, rivals: [] }
  if (isRunaway(execution)) return { session, rivals: [], bystanders: runningIn(meter) }
  // Either the ended execution did not await this call, or a queue that it started now works for a running one.
  return { session, rivals: runningIn(meter) }
}

/** A body that timed out, and has since come to its end, waits for no further call. */
export const isRunaway = (execution: Execution): boolean =>
  execution.bodyEnd === 'waited' ? execution.stop !== undefined : execution.wasCutShort

/** Code that began outside tests, such as a shared server or queue, works for whichever test runs. */
function isBetweenTests(execution: Execution): boolean {
  const { plan } = execution
  const isSettingUpFixture = plan.fixture !== undefined && !execution.outcome
  return !plan.test && !isSettingUpFixture
}

function amongRunning(meter: Meter, session: Session | undefined, running: Execution[]): Attribution {
  const [only] = running
  if (only && running.length === 1) return { session: only.root, rivals: [] }
  return { session: session ?? meter.outside.root, rivals: running }
}

function runningIn(meter: Meter): Execution[] {
  const all = [...meter.running]
  const foreground = all.filter(({ plan }) => !plan.isBackground)
  return foreground.length > 0 ? foreground : all
}

/** The pool of budgets that an uncertain call counts in. There is none for one that may be a judge's. */
export function poolFor({ session, rivals }: Attribution): BudgetPool | undefined {
  const { execution } = session
  const owners = execution.plan.test ? [execution, ...rivals] : rivals
  if (rivals.length === 0 || session.isJudging || owners.some(({ clock }) => clock.isJudging)) return undefined
  const { pool } = execution.books
  // They may have no budget, or run in another file.
  for (const { budget } of owners) pool.add(budget)
  return pool
}

const MOST_NAMED = 3
export const REMEDY = 'Wrap work that goes through a shared queue in usage.bind'

/** Marks everyone whose figures an uncertain call puts in doubt, and tells the user. */
export function reportDoubt({ session, rivals }: Attribution): void {
  for (const rival of rivals) rival.noteDoubt()
  const { execution } = session
  const running = [...new Set(rivals.map(nameOf))].slice(0, MOST_NAMED).join(' and ')
  const consequence = 'Budgets limit it only loosely, and verdicts that rest on it are withheld.'
  if (execution.plan.test && execution.outcome) {
    const message = `A model call came in the context of ${nameOf(execution)}, which had ended, while ${running} ran. ${consequence} ${REMEDY}, and await every call.`
    execution.books.warn('uncertain_attribution', message)
  } else {
    const message = `A model call came from code or a process that ${running} share while they run at once. ${consequence} ${REMEDY}, or run those tests one at a time.`
    execution.books.warn('unattributed_call', message)
  }
}

export function nameOf({ plan }: Execution): string {
  const name = JSON.stringify(plan.test?.identity().name)
  return plan.position.side === null ? name : `side ${JSON.stringify(plan.position.side)} of ${name}`
}
