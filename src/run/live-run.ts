import type { RawRun, RawTest } from '../domain/raw.js'
import type { Pricing, Run, Test, Totals, Warning } from '../domain/schema.js'
import { Tally } from '../domain/tally.js'
import { buildTest } from '../evidence/build-test.js'
import { joinTurns } from '../evidence/join-turns.js'
import { journalsOf } from '../evidence/store.js'
import type { FileFacts } from '../journal/file-facts.js'
import { addUnseen, JournalFolder, type Unseen } from '../journal/folder.js'
import { JournalReader } from '../journal/reader.js'
import { PriceList } from '../pricing/price-list.js'
import { profileRun } from '../prompts/profile.js'

const READ_EVERY_MS = 40

/** What the test runner says of a run when it ends. A run that was killed has none. */
export interface RunnerResults {
  /** `metered` are the tests that used a model. */
  counts(metered: readonly RawTest[]): Partial<Run>
  hasUnfinishedFile: boolean
}

/** One run of the suite, from its journal folder's creation to its facts. */
export class LiveRun {
  readonly folder: JournalFolder
  /** The main process is mostly idle while tests run, so each is built as it finishes. */
  readonly builtAhead = new Map<RawTest, Test>()
  /** Ends the main process's own capture, so that its journal is whole when it is read. */
  beforeFinish: (() => void) | undefined
  journalFault: string | undefined
  private readonly reader: JournalReader
  readonly priceList: PriceList
  private readonly timer = setInterval(() => this.catchUp(), READ_EVERY_MS).unref()
  private readonly spent = new Tally()
  private readonly running = new Set<string>()
  private readonly ended = new Map<string, FileFacts>()

  constructor(
    root: string,
    private readonly run: Run,
    readonly prices: Pricing | null,
    private readonly warnings: Warning[],
    watchSpend: boolean,
    private readonly unseen?: Unseen,
  ) {
    this.priceList = new PriceList(prices?.rates, run.agent)
    this.folder = new JournalFolder(journalsOf(root), run, prices, unseen)
    this.reader = new JournalReader(this.folder.path, {
      record: watchSpend
        ? (record, sign) => record.origin === 'live' && this.spent.add(record, this.priceList.estimate(record), sign)
        : undefined,
      changed: (test) => this.builtAhead.delete(test),
      finished: (test) => this.buildAhead(test),
    })
  }

  fileStarted(journal: string): void {
    this.running.add(journal)
  }

  /** `unsaved` are the journal's lines that the disk refused. */
  fileEnded(journal: string, unsaved: string | undefined): FileFacts {
    const facts = this.reader.read(journal)
    this.running.delete(journal)
    this.ended.set(journal, facts)
    if (!unsaved) return facts
    facts.addLines(unsaved.split('\n'))
    this.journalFault = 'the journal could not be written'
    const message =
      'THE JOURNAL COULD NOT BE WRITTEN; the disk may be full. No further call was started. Free some space, and run again.'
    this.warnings.push({ code: 'journal_failed', message })
    return facts
  }

  /** Tests that have used a model, and have no outcome yet. */
  runningTests(): RawTest[] {
    return [...this.running]
      .flatMap((id) => this.reader.read(id).listedTests())
      .flatMap(({ test, finished }) => (finished ? [] : test))
  }

  get spentSoFar(): Totals {
    return this.spent.totals()
  }

  hasTestsIn(journal: string): boolean {
    return this.factsOf(journal).hasTests
  }

  /** A test that has used a model, as the evidence would have it now. */
  builtTest(journal: string, taskId: string): Test | undefined {
    const test = this.factsOf(journal).listedTest(taskId)
    return test && (this.builtAhead.get(test) ?? buildTest(test, this.priceList))
  }

  /** Stops the workers from spending, and gives all that they noted. */
  finish(results: RunnerResults | undefined, stopReason: string | undefined): RawRun {
    clearInterval(this.timer)
    this.beforeFinish?.()
    this.folder.close()
    const noted = this.reader.readAll({ ...this.run, finished_at: new Date().toISOString() })
    for (const [journal, facts] of this.reader.files) this.ended.set(journal, facts)
    Object.assign(noted.run, results?.counts(noted.tests) ?? { tests_run: null })
    const raw = joinTurns(noted, this.reader)
    for (const test of profileRun(raw, this.folder.path)) this.buildAhead(test)
    const died =
      results?.hasUnfinishedFile ||
      raw.tests.some(({ executions }) => executions.some(({ duration_ms }) => duration_ms === null))
    if ([...this.ended.values()].some(({ isDamaged }) => isDamaged)) this.journalFault ??= 'the journal is damaged'
    raw.run.stop_reason = stopReason ?? this.journalFault ?? (died ? 'a worker died' : null)
    raw.run.status = raw.run.stop_reason === null ? 'finished' : 'interrupted'
    addUnseen(raw, this.unseen)
    raw.warnings.unshift(...this.warnings)
    return raw
  }

  private factsOf(journal: string): FileFacts {
    return this.ended.get(journal) ?? this.reader.read(journal)
  }

  private buildAhead(test: RawTest): void {
    this.builtAhead.set(test, buildTest(test, this.priceList))
  }

  private catchUp(): void {
    for (const id of this.running) this.reader.read(id)
  }
}
