import { mkdtempSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Reporter, TestModule, TestSpecification, Vitest } from 'vitest/node'
import { InputError, messageOf } from '../../basics/error.js'
import { discardFolder } from '../../basics/files.js'
import { ATTACHED, LASTING_FOLDER } from '../../basics/shared-keys.js'
import type { Evidence, Run } from '../../domain/schema.js'
import { buildEvidence } from '../../evidence/build.js'
import { recoverDeadRuns } from '../../evidence/recover.js'
import { revisionOf } from '../../evidence/revision.js'
import { newRunId, prepareOutput } from '../../evidence/store.js'
import { saveTranscripts } from '../../evidence/transcripts.js'
import { UNSAVED_LINES } from '../../journal/facts.js'
import { RunCap } from '../../meter/run-cap.js'
import { LiveRun, type RunnerResults } from '../../run/live-run.js'
import type { Block } from '../../views/document.js'
import { hasLiveWindow, isBenchmark, isMerging, reportersOf, setReporters, takeMeta } from '../internals.js'
import { afterSummaries } from '../older-versions.js'
import { annotate } from './annotate.js'
import { Configuration, hasGlobalSetup } from './configuration.js'
import { enclosingRun } from './enclosing-run.js'
import { runtimeWarnings, unseenIn } from './environments.js'
import { handedOver } from './handover.js'
import { injectRunner, provideSettings } from './inject.js'
import { decorateReporters } from './progress.js'
import { amend, publish, reportFailure } from './publish.js'
import { filtersOf } from './selection.js'
import { addToBlob, type Priced, readFromBlobs } from './shards.js'
import { withTeardownCalls } from './teardown-calls.js'
import { resultsOf } from './test-counts.js'
import { unmatchedSelection } from './unmatched.js'

/** Holds the run keeper's place among the reporters while `compare` drives it, so that the plugin adds no second one. */
export const ATTACHED_ELSEWHERE = { [ATTACHED]: true } as Reporter

interface Finished extends Priced {
  evidence: Evidence
  run?: LiveRun
}

const finish = (facts: Priced, run?: LiveRun): Finished => ({
  ...facts,
  evidence: buildEvidence(facts.raw, facts.prices, run?.builtAhead),
  run,
})

/** Adds the run keeper to a Vitest that has none yet, and gives it. */
export function attachRunKeeper(vitest: Vitest): RunKeeper | undefined {
  const reporters = reportersOf(vitest)
  if (isBenchmark(vitest) || reporters.some((reporter) => ATTACHED in reporter)) return undefined
  try {
    const keeper = new RunKeeper(vitest)
    // The facts must be ready before the blob reporter writes, and the summary belongs after Vitest's own.
    setReporters(vitest, [keeper, ...reporters, afterSummaries(vitest, () => keeper.publish())])
    return keeper
  } catch (error) {
    handedOver().rejectedInput = error instanceof InputError
    throw error
  }
}

/** Ties capture, the journal and the evidence to the events of one Vitest. */
export class RunKeeper implements Reporter {
  readonly [ATTACHED] = true
  readonly configuration: Configuration
  readonly cap: RunCap | undefined
  private readonly enclosing = enclosingRun()
  private readonly merging: boolean
  /** Oldest first, since watch mode starts a run before the one that it cancels has ended. One that failed to start is `undefined`. */
  private readonly runs: (LiveRun | undefined)[] = []
  private finished: Finished | undefined
  private isExiting = false
  /** A run that has been published, and the journal for the calls that its global teardowns may still make. */
  private teardown: { ended: Finished; late: LiveRun } | undefined
  /** Has the calls of this process go to a run's journal. Only a suite with a global setup needs it. */
  private captureFor: ((run: LiveRun) => void) | undefined

  constructor(private readonly vitest: Vitest) {
    const configuration = new Configuration(vitest)
    this.configuration = configuration
    this.merging = isMerging(vitest)
    // Only for their errors, which should come before Vitest starts on any test.
    configuration.prices()
    prepareOutput(configuration.root, configuration.outputFile)
    if (this.merging) return

    injectRunner(vitest, configuration)
    this.cap = RunCap.of({
      ...configuration.settingsFor(vitest.getRootProject()),
      lastingFolder: lastingFolderOf(vitest),
    })
    decorateReporters(vitest, () => this.runs[0], this.cap)
    vitest.onClose(this.settleTeardown)
  }

  async onTestRunStart(specifications?: readonly TestSpecification[]): Promise<void> {
    if (!this.merging) await this.begin(specifications)
  }

  /** Gives nothing if the run could not be set up, which it has reported. */
  async begin(specifications?: readonly TestSpecification[]): Promise<LiveRun | undefined> {
    const { vitest, configuration } = this
    const { root, outputFile } = configuration
    try {
      this.settleTeardown()
      const prices = configuration.prices()
      prepareOutput(root, outputFile)
      const warnings = [...recoverDeadRuns(root), ...runtimeWarnings()]
      // A keeper that joins late is not told which files run.
      const projects = specifications?.map(({ project }) => project) ?? vitest.projects
      const run = new LiveRun(
        root,
        this.describeRun(await filtersOf(vitest, configuration.options, specifications)),
        prices,
        warnings,
        hasLiveWindow(vitest) || handedOver().comparison !== undefined,
        unseenIn(projects, (project) => configuration.settingsFor(project)),
      )
      if (this.runs.push(run) === 1) process.on('exit', this.onExit)
      this.enclosing?.begin()
      const ofRun = {
        rates: prices?.rates,
        runFolder: run.folder.path,
        lastingFolder: lastingFolderOf(vitest),
        hasGlobalSetup: hasGlobalSetup(vitest),
        refuseLive: this.enclosing?.refuseLive ?? configuration.mistakenMode,
        guardVariables: configuration.guardVariables,
        abPilot: handedOver().abPilot,
      }
      provideSettings(vitest, configuration, ofRun)
      if (ofRun.hasGlobalSetup) {
        const { captureMainProcess } = await import('./main-process.js')
        const settings = { ...configuration.settingsFor(vitest.getRootProject()), ...ofRun }
        this.captureFor = (each) => {
          each.beforeFinish = captureMainProcess({ ...settings, runFolder: each.folder.path })
        }
        this.captureFor(run)
      }
      return run
    } catch (error) {
      // A price file that broke between two watch runs must stop this run, but not the watcher.
      reportFailure(vitest, `${messageOf(error)}. No test was run.`)
      this.runs.push(undefined)
      provideSettings(vitest, configuration, { skipAll: true })
      return undefined
    }
  }

  onTestModuleQueued(module: TestModule): void {
    this.runs[0]?.fileStarted(module.id)
  }

  onTestModuleEnd(module: TestModule): void {
    this.runs[0]?.fileEnded(module.id, takeMeta(module, UNSAVED_LINES))
  }

  onTestRunEnd(modules: readonly TestModule[], errors: readonly unknown[], reason: string): void {
    if (this.merging) {
      const empty = { run: this.describeRun([]), warnings: [], tests: [], outside_tests: [] }
      this.finished = finish(readFromBlobs(modules, empty, this.configuration.prices()))
      return
    }
    const cancelled = this.vitest.config.bail ? 'it was cancelled by --bail' : 'it was cancelled'
    const results = resultsOf(modules, errors, this.configuration.root)
    this.finishOldest(results, this.cap?.stopReason() ?? (reason === 'interrupted' ? cancelled : undefined))
    const ranWhole = reason !== 'interrupted' && !this.vitest.config.shard
    const unmatched = ranWhole && unmatchedSelection(modules, this.configuration.options)
    if (unmatched) reportFailure(this.vitest, unmatched)
    if (!this.finished) return
    const { raw, prices, run } = this.finished
    if (run) annotate(modules, run)
    addToBlob(this.vitest, modules, { raw, prices })
  }

  /** Ends a run that `begin` began, and that spans several of Vitest's. `notes` close its summary. */
  end(stopReason: string | undefined, notes: Block[]): void {
    this.finishOldest(undefined, stopReason)
    this.publish(notes)
  }

  publish(notes: Block[] = []): void {
    const { finished } = this
    this.finished = undefined
    if (!finished) return
    const saved = publish(this.vitest, this.configuration, finished.evidence, finished.raw.tests, notes)
    if (saved) this.emptyJournal(finished)
    if (saved && this.captureFor && this.runs.length === 0 && !this.isExiting) {
      const late = new LiveRun(this.configuration.root, this.describeRun([]), finished.prices, [], false)
      this.captureFor(late)
      this.teardown = { ended: finished, late }
      process.on('exit', this.settleTeardown)
    } else this.handOver(finished.evidence)
  }

  private emptyJournal({ run, evidence }: Finished): void {
    try {
      saveTranscripts(run?.folder.path, evidence, this.configuration.root, this.configuration.outputFile)
    } catch (error) {
      reportFailure(this.vitest, `THE TRANSCRIPTS WERE NOT SAVED: ${messageOf(error)}. The next run recovers them.`)
      return
    }
    run?.folder.remove()
  }

  /** Gives a run's final evidence to those who wait for it. */
  private handOver(evidence: Evidence): void {
    if (!this.merging) this.enclosing?.end(evidence)
    handedOver().onEvidence?.(evidence)
  }

  private readonly settleTeardown = (): void => {
    const { teardown } = this
    this.teardown = undefined
    process.off('exit', this.settleTeardown)
    if (!teardown) return
    const { ended, late } = teardown
    const amended = withTeardownCalls(ended, late, this.cap)
    if (!amended || amend(this.vitest, this.configuration, amended)) late.folder.remove()
    this.handOver(amended ?? ended.evidence)
  }

  private finishOldest(results: RunnerResults | undefined, stopReason: string | undefined): void {
    const run = this.runs.shift()
    if (this.runs.length === 0) process.off('exit', this.onExit)
    this.finished = run && finish({ raw: run.finish(results, stopReason), prices: run.prices }, run)
  }

  /** On SIGINT and SIGTERM Vitest calls no reporter, and only synchronous work gets done. */
  private readonly onExit = (): void => {
    this.isExiting = true
    while (this.runs.length > 0) {
      this.finishOldest(undefined, 'the process was told to stop')
      this.publish()
    }
  }

  private describeRun(filtered_by: Run['filtered_by']): Run {
    const { mode = 'live', agent = null, repeat = 1 } = this.configuration.options
    const started_at = new Date().toISOString()
    return {
      id: newRunId(),
      started_at,
      finished_at: started_at,
      status: 'finished',
      stop_reason: null,
      filtered: filtered_by.length > 0,
      filtered_by,
      shard: this.vitest.config.shard ?? null,
      merged_from: [],
      mode,
      agent,
      repeat: repeat > 1 ? repeat : undefined,
      tests_run: null,
      fetch_cache_hits: 0,
      ...revisionOf(this.configuration.root),
    }
  }
}

/** The folder is kept on the Vitest instance, so that a cap outlasts the restart that a changed config causes. */
function lastingFolderOf(vitest: Vitest & { [LASTING_FOLDER]?: string }): string {
  if (vitest[LASTING_FOLDER]) return vitest[LASTING_FOLDER]
  const folder = mkdtempSync(join(tmpdir(), 'quickstarted-'))
  process.once('exit', () => discardFolder(folder))
  vitest[LASTING_FOLDER] = folder
  return folder
}
