import { after } from '../../../basics/clock.js'
import { isObject, object } from '../../../basics/json.js'
import { dollars } from '../../../basics/numbers.js'
import type { Experiment } from '../../../domain/schema.js'
import { fromNano } from '../../../domain/tally.js'
import { Budget } from '../../../meter/budget.js'
import { chargeOf } from '../../../meter/charge.js'
import type { Execution } from '../../../meter/execution.js'
import type { RecordingOwner } from '../../../replay/recording-path.js'
import { Search } from '../../../search/search.js'
import type { Ending, Slot, Spend, Trail } from '../../../search/terms.js'
import type { Trial } from '../../../verdicts/trial.js'
import type { SideTerms, TestRun } from '../test-run.js'
import type { AbExecution } from './execution.js'

const PROGRESS_EVERY_MS = 500
const BOOKED_ELSEWHERE =
  'a call that may be its own was booked elsewhere. Await every call, and wrap work for a shared queue in usage.bind'

/** `cutShort` names the executions that a `max_usd` of `cutAt` ended, whose recordings have no end. */
type KeptTrail = Trail & { cutShort?: string[]; cutAt?: number }

const keyOf = ({ side, case: name, repetition }: Slot): string => JSON.stringify([side, name, repetition])

/** The search behind `stopEarly`, with what it leaves to the runner: costs, the hard limit, its trail and progress. */
export class AbSearch {
  private readonly search: Search
  private readonly maxUsd: number | undefined
  private readonly cutShort: Set<string>
  /** Under `max_usd`, of every call so far. An agent can go on spending after its execution has ended. */
  private readonly budget: Budget
  private hasPaid = false
  private isProgressDue = false

  constructor(
    private readonly test: TestRun,
    sides: string[],
    experiment: Experiment,
    private readonly open: ReadonlySet<AbExecution>,
  ) {
    this.maxUsd = experiment.stop_early?.max_usd
    this.budget = new Budget({ max_usd: this.maxUsd })
    if (this.maxUsd !== undefined && test.task.repeats) {
      throw new Error("quickstarted: each of Vitest's repeats would spend max_usd again. Use the ab option repeat")
    }
    const { mode } = test.meter.settings
    const recorded = mode === 'replay' || mode === 'auto' ? this.loadTrail(mode) : undefined
    // Under another `max_usd`, `auto` may pay to finish what the recorded one cut short.
    const mayRunOn = mode === 'auto' && recorded?.trail.cutAt !== this.maxUsd
    this.cutShort = new Set(mayRunOn ? [] : recorded?.trail.cutShort)
    this.search = new Search({ sides, experiment, recorded })
  }

  get ended(): Ending | undefined {
    return this.search.ended
  }

  next(): Slot | 'wait' | 'done' {
    if (this.isSpent) this.search.noteMoneyGone()
    return this.search.next()
  }

  /** Gives why `max_usd` cannot be kept, if this execution shows that. */
  report({ slot, metered }: AbExecution, trial: Trial): string | undefined {
    if (metered.stop?.classification === 'skipped') this.cutShort.add(keyOf(slot))
    else this.cutShort.delete(keyOf(slot))
    const own = costOf(metered, false)
    const judges = costOf(metered, true)
    this.search.report(slot, {
      ...trial,
      replayed: trial.replayed === true,
      own: spendOf(own),
      judges: spendOf(judges),
    })
    this.showProgressSoon()
    const doubt = own.doubt ?? judges.doubt ?? (metered.inDoubt ? BOOKED_ELSEWHERE : undefined)
    return this.maxUsd === undefined || !doubt || this.isReplay
      ? undefined
      : `stopEarly's max_usd cannot be kept: ${doubt}`
  }

  /** The search keeps a reserve for what is running, but one execution can cost far more than any before it. */
  limitFor(slot: Slot): SideTerms['sharedLimit'] {
    const { maxUsd, budget } = this
    if (maxUsd === undefined) return undefined
    const message = `the experiment has spent its max_usd of ${dollars(maxUsd)}`
    return {
      count: (charge, sign, isLive) => {
        this.hasPaid ||= isLive
        budget.count(charge, sign)
      },
      crowdsOut: (call) => budget.crowdsOut(call),
      reached: () => {
        const isReached = this.isReplay ? this.cutShort.has(keyOf(slot)) : this.isSpent
        return isReached ? { classification: 'skipped', message } : undefined
      },
    }
  }

  /** Keeps the search's choices with the test's recordings, so that it replays at other rates too. */
  saveTrail(): void {
    const { meter, executions } = this.test
    const { mode } = meter.settings
    const trail = this.search.trail()
    if (!trail || !this.owner || (mode !== 'record' && mode !== 'auto')) return
    if (!executions.some(({ usedModel }) => usedModel)) return
    const cut = this.cutShort.size > 0 && { cutShort: [...this.cutShort].sort(), cutAt: this.maxUsd }
    meter.recordings?.saveTrail(this.owner, { ...trail, ...cut } satisfies KeptTrail)
  }

  /** Afterwards and not at once, so that the line is up to date while a slow execution holds the search up. */
  private showProgressSoon(): void {
    if (this.isProgressDue) return
    this.isProgressDue = true
    after(PROGRESS_EVERY_MS, () => {
      this.isProgressDue = false
      if (this.open.size > 0) this.test.noteStanding(this.search.standing())
    })
  }

  private loadTrail<Mode>(mode: Mode): { trail: KeptTrail; mode: Mode } | undefined {
    const trail = this.owner && this.test.meter.recordings?.loadTrail(this.owner)
    return isObject(object(trail).depths) ? { trail: trail as KeptTrail, mode } : undefined
  }

  /**
   * Whose recordings hold the trail. A run under `--side` or `--case` is another search, so it neither reads nor replaces
   * it. A replay under `--side` does read it, to run each side on as many cases as were recorded.
   */
  private get owner(): RecordingOwner | undefined {
    const { file, settings } = this.test.meter
    return settings.cases || (settings.sides && settings.mode !== 'replay')
      ? undefined
      : { ...file, test: this.test.identity() }
  }

  /** `auto` counts as replay too, for as long as it follows a recorded search and pays for nothing. */
  private get isReplay(): boolean {
    return this.test.meter.settings.mode === 'replay' || (this.search.followsRecording && !this.hasPaid)
  }

  /** A replay ends where its recording did, whatever the rates are now. */
  private get isSpent(): boolean {
    return !this.isReplay && this.budget.usedUp !== undefined
  }
}

interface Cost {
  nanoUsd: number
  tokens: number
  /** Why the dollars are not known. */
  doubt: string | undefined
}

/** As budgets count it, with a cautious estimate for a call whose counts never came. */
function costOf(execution: Execution, ofJudges: boolean): Cost {
  const cost: Cost = { nanoUsd: 0, tokens: 0, doubt: undefined }
  for (const { session, records, notes } of execution.currentEntries()) {
    if (session.isJudging !== ofJudges) continue
    const charge = chargeOf(records, notes, execution.books.prices)
    cost.nanoUsd += charge.nanoUsd + charge.estimatedNanoUsd
    cost.tokens += charge.tokens + charge.estimatedTokens
    cost.doubt ??= charge.unpriced ?? charge.uncounted
  }
  return cost
}

const spendOf = ({ nanoUsd, tokens, doubt }: Cost): Spend =>
  doubt ? { usd: null, tokens, lacksRates: nanoUsd > 0 } : { usd: fromNano(nanoUsd), tokens }
