import type { FileIdentity } from '../domain/identity.js'
import type { Settings } from '../domain/options.js'
import { type Journal, unsavedJournal } from '../journal/facts.js'
import { PriceList } from '../pricing/price-list.js'
import type { PageCache } from '../replay/page-cache.js'
import type { Recordings } from '../replay/recordings.js'
import { BudgetPool } from './budget-pool.js'
import type { Pace } from './pace.js'
import type { RunCap } from './run-cap.js'
import { VendorAnswers } from './vendor-answers.js'

/** The parts that need a run's folder. Without them, budgets work and nothing is saved. */
export interface BookParts {
  file?: FileIdentity
  journal?: Journal
  cap?: RunCap
  /** The name that records get as `process`. */
  process?: string
}

/** What all the executions of one test file share, in one process or thread: settings, prices, the journal and limits. */
export class Books {
  readonly file: FileIdentity
  readonly journal: Journal
  readonly cap: RunCap | undefined
  readonly process: string | undefined
  readonly pool = new BudgetPool()
  readonly vendorAnswers = new VendorAnswers()
  /** The `describe` whose hooks run, if no test does. */
  openSuite: string | undefined
  pace: Pace | undefined
  recordings: Recordings | undefined
  pages: PageCache | undefined
  private priceList: PriceList | undefined
  private readonly warned = new Set<string>()

  constructor(
    readonly settings: Settings,
    parts: BookParts,
  ) {
    this.file = parts.file ?? { file: '', project: '', projectRoot: settings.root }
    this.journal = parts.journal ?? unsavedJournal()
    this.cap = parts.cap
    this.process = parts.process
  }

  get prices(): PriceList {
    this.priceList ??= new PriceList(this.settings.rates, this.settings.agent)
    return this.priceList
  }

  /** Whether anything but a budget could refuse, change or delay a call, or answer in the vendor's place. */
  get isGuarded(): boolean {
    const { mode, refuseLive, side } = this.settings
    if (side?.swaps.length || this.pace) return true
    return this.cap !== undefined || refuseLive !== undefined || (mode !== 'live' && mode !== 'record')
  }

  /** No further test may start. */
  get stopped(): boolean {
    return this.settings.skipAll === true || this.cap?.stopReason() !== undefined
  }

  /** Says whether the warning is new. */
  warn(code: string, message: string): boolean {
    if (this.warned.has(message)) return false
    this.warned.add(message)
    this.journal.add(['warning', code, message])
    this.journal.flush()
    return true
  }
}
