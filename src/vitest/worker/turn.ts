import type { RunnerTask, RunnerTestCase, RunnerTestFile } from 'vitest'
import type { Settings } from '../../domain/options.js'
import { ASSERTED_NOTHING, COMPARISON_STOPPED, isInTurn, type Turn } from '../../domain/turn.js'
import { isFaultOfSetUp } from '../../journal/facts.js'
import type { Meter } from '../../meter/meter.js'
import { assertionsOf } from '../internals.js'
import { idOf, testsIn } from './test-names.js'
import { isPlainTest } from './test-options.js'
import type { Assignment, TestRun } from './test-run.js'
import { TurnLanes } from './turn-lanes.js'

const PROBE: Assignment = { before: 0, repeat: 1, refusal: 'compare is only finding out which tests use a model' }

/** Sets the side's variables, before any setup file or test can read them, and gives the file's settings. */
export function enterTurn({ side }: Turn, settings: Settings): Settings {
  Object.assign(process.env, side.env)
  return { ...settings, side, agent: side.agent ?? settings.agent, cases: undefined, sides: undefined }
}

/** A worker's part in a turn of `compare`: which tests run, how often, and when. */
export class TurnRun {
  readonly assignments = new Map<RunnerTestCase, Assignment>()
  private readonly lanes: TurnLanes
  private names = new Map<RunnerTestCase, string>()
  private isStopped = false

  constructor(
    private readonly turn: Turn,
    private readonly meter: Meter,
  ) {
    this.lanes = new TurnLanes(meter)
  }

  /** Skips the tests that are not the turn's. Call it once the file is collected. */
  selectTests(file: RunnerTestFile): void {
    const { journal, settings } = this.meter
    const { side, isProbe, only, declared } = this.turn
    const all = testsIn(file)
    const names = caseNames(all.filter(isPlainTest), declared, settings.root)
    this.names = names
    for (const test of all) {
      const name = names.get(test)
      const isSelected = name !== undefined && isInTurn(name, this.turn)
      if (!isSelected && test.mode === 'run') test.mode = 'skip'
      const assignment = isSelected && (isProbe ? PROBE : only?.[name])
      if (!assignment) continue
      test.repeats = 0
      this.assignments.set(test, assignment)
    }
    skipIdleSuites(file)

    const cases = Object.fromEntries([...names].map(([test, name]) => [test.id, name]))
    const toRun = [...names].filter(([test]) => test.mode === 'run').map(([, name]) => name)
    journal.add([
      'turn',
      { side: side.name, agent: side.agent, isProbe, cases, toRun, abTests: all.length - names.size },
    ])
    journal.flush()
  }

  /** Waits until a test may start, or skips it if the comparison cannot go on. */
  async beforeTest(task: RunnerTestCase): Promise<void> {
    const hopeless = await this.lanes.take(task)
    if (hopeless)
      this.stop(`the vendor answers 429, and ${hopeless}. Check the account's limits, and set --rpm below them`)
    if (!this.isStopped) return
    this.lanes.free(task, undefined)
    task.mode = 'skip'
  }

  /** Waits for the next repetition's lane, since Vitest calls no hook before a repetition that could hold it back. */
  async afterAttempt({ task, attempt, repeat }: TestRun): Promise<void> {
    const last = repeat + (this.assignments.get(task)?.before ?? 0)
    if (!attempt || attempt.plan.position.repetition >= last) return
    this.lanes.free(task, attempt.opened)
    await this.lanes.take(task)
  }

  afterTest({ task, attempt, executions }: TestRun): void {
    this.lanes.free(task, attempt?.opened)
    if (this.turn.isProbe) {
      // Nobody sees a probe's failures, and Vitest would read a file for each frame of their stacks.
      for (const error of task.result?.errors ?? []) error.stacks = []
      return
    }
    for (const { stop } of executions) if (stop && isFaultOfSetUp(stop)) this.stop(stop.message)
    if (attempt?.opened?.usedModel && task.result?.state === 'pass' && !assertionsOf(task)) {
      this.meter.warn(ASSERTED_NOTHING, this.names.get(task) ?? '')
    }
  }

  private stop(reason: string): void {
    this.isStopped = true
    this.meter.warn(COMPARISON_STOPPED, reason)
  }
}

/** A title can quote the variable that differs between sides. Such a test is known by its place in the file. */
function caseNames(tests: RunnerTestCase[], declared: string[] | undefined, root: string): Map<RunnerTestCase, string> {
  const own = tests.map((test) => idOf(test, root))
  const [ownNames, declaredNames] = [new Set(own), new Set(declared)]
  return new Map(
    own.map((name, at) => {
      const earlier = declared?.length === own.length ? declared[at] : undefined
      const isRenamed = earlier !== undefined && !ownNames.has(earlier) && !declaredNames.has(name)
      return [tests[at] as RunnerTestCase, isRenamed ? earlier : name]
    }),
  )
}

/** Vitest would run the hooks of a suite whose tests are all skipped this late. Says whether anything will run. */
function skipIdleSuites(task: RunnerTask): boolean {
  if (task.type !== 'suite') return task.mode === 'run'
  const willRun = task.tasks.map(skipIdleSuites).includes(true)
  if (!willRun && task.mode === 'run') task.mode = 'skip'
  return willRun
}
