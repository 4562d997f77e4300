import type { TestSpecification, Vitest } from 'vitest/node'
import { messageOf } from '../../../basics/error.js'
import { sortedIfAny } from '../../../basics/text.js'
import type { Warning } from '../../../domain/schema.js'
import { changesOf, type SuiteSide } from '../../../domain/suite-sides.js'
import { toNano } from '../../../domain/tally.js'
import { COMPARISON_STOPPED } from '../../../domain/turn.js'
import { NO_RULES } from '../../../evidence/comparison/trials.js'
import { type ComparisonNotes, saveComparisonNotes } from '../../../evidence/join-turns.js'
import type { LiveRun } from '../../../run/live-run.js'
import { Search } from '../../../search/search.js'
import type { Slot } from '../../../search/terms.js'
import { shuffled } from '../../../stats/schedule.js'
import { comparisonNotes } from '../../../views/compare.js'
import { reportFailure } from '../publish.js'
import type { RunKeeper } from '../run-keeper.js'
import { caveatsOf, SEARCH_REMEDY, searchGivenUp } from './caveats.js'
import { dependentTest, overrule, unknownResults } from './entangled.js'
import { sidesOwedCases } from './narrow-search.js'
import { spreadOverFiles } from './pilot-cases.js'
import { Progress } from './progress.js'
import type { ComparisonRequest } from './request.js'
import { executionsNotRun, faultsOf, remarksOf } from './review.js'
import { Rotation, rotated } from './rotation.js'
import { SlotRunner } from './slots.js'
import { Suite } from './suite.js'
import { type EndedTurn, notesOf, onlyTests, type SuiteFile } from './suite-file.js'
import { hopelessSwaps } from './swaps.js'
import { KeptTrail } from './trail.js'

/** Runs a suite's plain tests as one experiment, and saves them as one run. */
export class SuiteComparison {
  private readonly experiment: ComparisonNotes['experiment']
  private readonly suite: Suite
  private readonly progress: Progress
  private readonly warnings: Warning[] = []
  private refusal: string | undefined

  constructor(
    private readonly vitest: Vitest,
    private readonly keeper: RunKeeper,
    private readonly run: LiveRun,
    private readonly request: ComparisonRequest,
    specifications: readonly TestSpecification[],
  ) {
    const { sides, stopEarly, declaredSides, pilot, rankBy = null } = request
    const isGrid = Object.keys(sides[0]?.factors ?? {}).length > 1
    this.experiment = {
      ...NO_RULES,
      min_pass_rate: 0,
      rank_by: rankBy,
      repeat: pilot ? 1 : (keeper.configuration.options.repeat ?? 1),
      factors: isGrid ? Object.fromEntries(sides.map(({ name, factors }) => [name, factors])) : undefined,
      changes: Object.fromEntries(sides.map((side) => [side.name, changesOf(side)])),
      stop_early: stopEarly,
      declared_sides: declaredSides,
      ended: 'interrupted',
    }
    this.suite = new Suite(vitest, specifications, run, () => this.mustStop())
    this.progress = new Progress(run, sides.length, specifications.length)
  }

  async make(): Promise<void> {
    const { stopEarly, pilot } = this.request
    this.saveNotes()
    await this.runRotation(stopEarly !== undefined || pilot !== undefined)

    const firstFile = this.suite.files.find((file) => file.cases.size > 0)
    let ended: typeof this.experiment.ended = 'all_run'
    if (pilot) ended = await this.runPilot(pilot)
    else if (stopEarly && firstFile) ended = await this.runSearch(firstFile)
    this.progress.end()
    this.finish(ended)
  }

  private async runRotation(isProbe: boolean): Promise<void> {
    const { cases } = this.request
    const only = cases && onlyTests(cases)
    await new Rotation(this.suite, this.sidesInOrder(), { only, isProbe }).run()
    for (const file of this.suite.files) file.dropCasesWithoutModel()
    if (isProbe) this.progress.probed = this.run.builtAhead.size
    this.experiment.cases = shuffled(this.suite.cases)
    this.saveNotes()
  }

  /** Under a limit in dollars, a model without a price stops the run. So a side that may have none goes first. */
  private sidesInOrder(): SuiteSide[] {
    const { sides } = this.request
    const { runBudget, budgets } = this.keeper.configuration.options
    if ((runBudget?.max_usd ?? budgets?.max_usd) === undefined) return sides
    const unpriced = sides.findIndex(({ swaps }) => swaps.some(({ to }) => !this.run.priceList.has(to)))
    return rotated(sides, Math.max(0, unpriced))
  }

  private async runPilot(size: number) {
    const { sides } = this.request
    const cases = spreadOverFiles(this.experiment.cases ?? [], size)
    const slots = cases.flatMap((name) => sides.map((side) => ({ side: side.name, case: name, repetition: 1 })))
    await new SlotRunner(this.suite, sides, this.run.priceList).run(slots)
    return 'settled' as const
  }

  private async runSearch(firstFile: SuiteFile) {
    const { sides } = this.request
    const runner = new SlotRunner(this.suite, sides, this.run.priceList)
    const terms = { sides: sides.map(({ name }) => name), experiment: this.experiment, inRounds: true }
    const trail = new KeptTrail(firstFile, this.keeper.configuration, terms)
    const owedCases = (bet: string) => sidesOwedCases(bet, sides, this.suite, this.run.folder.path)
    const search = new Search({ ...terms, owedCases, recorded: trail.load() })
    while (!this.mustStop()) {
      const dependent = dependentTest(this.suite.files)
      if (dependent !== undefined) return this.giveUpSearch(dependent)
      const slots: Slot[] = []
      for (let next = search.next(); typeof next !== 'string'; next = search.next()) slots.push(next)
      if (slots.length === 0) break
      const results = await runner.run(slots)
      for (const [at, result] of results.entries()) search.report(slots[at] as Slot, result)
      this.progress.standing = search.standing()
    }
    try {
      trail.save(search.trail())
    } catch (error) {
      reportFailure(this.vitest, `the search's choices could not be saved with the recordings: ${messageOf(error)}`)
    }
    return search.ended
  }

  /** To run only some files whole would give their tests too much weight, so all run, as if there had been no search. */
  private async giveUpSearch(dependent: string) {
    if (this.experiment.stop_early?.max_usd !== undefined) {
      // In a whole comparison, the first side could use up the limit before the others had run.
      this.refusal = `--max-spend needs a search, and "${dependent}" may check what other tests asked for. ${SEARCH_REMEDY} Or run it whole, with --max-run-usd as the limit.`
      return undefined
    }
    this.warnings.push(searchGivenUp(dependent))
    this.progress.startOver(
      `Running every test on every side, since "${dependent}" may check what other tests asked for`,
    )
    this.experiment.stop_early = undefined
    this.saveNotes()
    for (const turn of this.suite.turns) this.suite.setAside(turn)
    await this.runRotation(false)
    return 'all_run' as const
  }

  private mustStop(): boolean {
    return this.stopReason() !== undefined || hopelessSwaps(this.request.sides, this.suite.turns).length > 0
  }

  private stopReason(): string | undefined {
    const [ofWorker] = notesOf(this.suite.turns, COMPARISON_STOPPED)
    return this.keeper.cap?.stopReason() ?? this.run.journalFault ?? ofWorker ?? this.refusal
  }

  private hasReachedMaxSpend(): boolean {
    const max = this.experiment.stop_early?.max_usd
    return max !== undefined && toNano(this.keeper.cap?.usd ?? 0) >= toNano(max)
  }

  private finish(ended: typeof this.experiment.ended): void {
    const { suite, experiment, request } = this
    const wasStopped = this.mustStop()
    // `--max-spend` is held by the run cap, but reaching it is an ordinary end.
    const isSpent = this.hasReachedMaxSpend()
    const stopReason = isSpent ? undefined : this.stopReason()
    if (isSpent) experiment.ended = 'max_usd'
    else if (!wasStopped) experiment.ended = ended

    const faults = stopReason ? hopelessSwaps(request.sides, suite.turns) : faultsOf(request.sides, suite)
    for (const [{ test }, missing] of unknownResults(suite.files)) overrule(test.executions, missing)
    const failed = faults.length > 0 || stopReason !== undefined
    const filesWhere = (fails: (turn: EndedTurn) => boolean) =>
      sortedIfAny(suite.files.filter(({ turns }) => turns.some(fails)).map(({ path }) => path))
    this.saveNotes({
      outcome: failed ? 'failed' : 'passed',
      notRun: executionsNotRun(suite, experiment.repeat ?? 1),
      voidSides: faults.flatMap(({ sides }) => sides),
      warnings: [...this.warnings, ...caveatsOf(request.sides, suite, this.run.folder.path)],
      run: {
        tests_run: 1,
        tests_failed: Number(failed),
        failed_files: filesWhere((turn) => turn.failedBeforeTests),
        failed_hooks: filesWhere((turn) => turn.failedAfterTests && turn.error !== undefined),
      },
    })
    this.keeper.end(stopReason, comparisonNotes(remarksOf(suite)))
    for (const message of new Set(faults.map((fault) => fault.message))) {
      if (message !== stopReason) reportFailure(this.vitest, message)
    }
  }

  private saveNotes(ending: Partial<ComparisonNotes> = {}): void {
    const { sides } = this.request
    saveComparisonNotes(this.run.folder.path, {
      sides: sides.map(({ name }) => name),
      definitions: sides,
      experiment: this.experiment,
      outcome: 'failed',
      ...ending,
    })
  }
}
