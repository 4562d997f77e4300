import { type RunnerTask, type RunnerTestCase, test, type VitestTestRunner } from 'vitest'
import { wallTime } from '../../basics/clock.js'
import type { Settings } from '../../domain/options.js'
import type { Turn } from '../../domain/turn.js'
import { endsWithoutHook, MAY_LACK_TESTS, SETTINGS_KEY, TURNS_KEY } from '../internals.js'
import { adaptRunner } from '../older-versions.js'
import { skipIfUnselected } from './ab/selection.js'
import { closeFile, openFile } from './file-lifecycle.js'
import { mayLackTests } from './health-check.js'
import { whyTooLate } from './late-variables.js'
import { meterSharedFixtures } from './shared-fixtures.js'
import { startRuntime } from './start.js'
import { isConcurrent, scopeOfHooks, suiteName } from './suite-hooks.js'
import { isOlderVitest, TestRunner } from './test-runner.js'
import { enterTurn, TurnRun } from './turn.js'

const runtime = startRuntime()
meterSharedFixtures(runtime, test)

/** Set under `compare`. */
let turnRun: TurnRun | undefined

type RunnerClass = new (...args: never[]) => VitestTestRunner

/**
 * Adds capture to a Vitest runner. A runner loads before every setup file and test, and its hooks
 * cost far less per test than `aroundEach`.
 */
export const withCapture = (Base: RunnerClass): RunnerClass =>
  class extends Base {
    constructor(...args: never[]) {
      super(...args)
      addHooks(this)
      if (isOlderVitest) adaptRunner(this, TestRunner)
    }
  }

export default withCapture(TestRunner)

function addHooks(runner: VitestTestRunner): void {
  const { onCollectStart, extendTaskContext, onBeforeRunSuite, onBeforeRunTask, onBeforeTryTask } = runner
  const { runTask, onTaskFinished, onAfterRetryTask, onAfterRunTask, onAfterRunSuite } = runner
  /** Attempts that began in our `aroundEach`, ahead of the user's. */
  const begun = new Set<RunnerTestCase>()
  let usesOnly = false
  let usesSkip = false

  async function aroundUserHooks(task: RunnerTestCase, runTest: () => Promise<void>): Promise<void> {
    const run = runtime.tests.get(task)
    if (!run || begun.has(task)) return runTest()
    begun.add(task)
    await runtime.scopes.run(run.beginAttempt(), runTest)
    begun.delete(task)
    settle(task)
  }

  runner.onCollectStart = async (task) => {
    const settings = runner.injectValue?.(SETTINGS_KEY) as Settings
    const turn = (runner.injectValue?.(TURNS_KEY) as Record<string, Turn> | undefined)?.[task.filepath]
    openFile(runtime, task, turn ? enterTurn(turn, settings) : settings, runner.config.root, turn?.journal ?? task.id)
    turnRun = turn && new TurnRun(turn, runtime.meter)
    usesOnly = false
    usesSkip = false
    // A getter, since no hook of ours runs between a file's collection and its being sent to the main process.
    const get = () => mayLackTests(runtime, task, usesSkip)
    if (settings.mode === 'plan') Object.defineProperty(task.meta, MAY_LACK_TESTS, { get, enumerable: true })
    await onCollectStart?.call(runner, task)
  }

  runner.extendTaskContext = (context) => {
    // Once a file is collected, nothing shows that it used `only`, or whether it or a filter skipped a test.
    for (let task: RunnerTask | undefined = context.task; task; task = task.suite) {
      if (task.mode === 'only') usesOnly = true
      if (task.mode === 'skip') usesSkip = true
    }
    skipIfUnselected(context.task, runtime.meter.settings)
    return extendTaskContext?.call(runner, context) ?? context
  }

  runner.onBeforeRunSuite = (suite) => {
    // On Node 20, promises made before the first use of the storage share one context.
    runtime.scopes.enterWith(scopeOfHooks(runtime, suite))
    if (suite === suite.file) {
      runtime.meter.settings.refuseLive ??= whyTooLate(runtime.meter.settings)
      turnRun?.selectTests(suite.file)
    }
    if (suite.mode !== 'skip' && suite.mode !== 'todo') runtime.meter.openSuite = suiteName(suite)
    if (runtime.meter.stopped) skip(suite)
    // A file that failed at import has no hooks.
    const aroundEach = TestRunner.getSuiteHooks(suite)?.aroundEach
    if (aroundEach?.length > 0) aroundEach.unshift((runTest, { task }) => aroundUserHooks(task, runTest))
    return onBeforeRunSuite?.call(runner, suite)
  }

  runner.onBeforeRunTask = async (task) => {
    const { pace } = runtime.meter
    if (pace && task.mode === 'run' && !runtime.meter.stopped) await pace.roomToStart()
    if (runtime.meter.stopped) skip(task)
    await onBeforeRunTask?.call(runner, task)
    if (turnRun && willRun(task)) await turnRun.beforeTest(task)
    if (willRun(task)) runtime.startTest(task, turnRun?.assignments.get(task)).arrangeRepeats()
  }

  runner.onBeforeTryTask = (task, options) => {
    const run = runtime.tests.get(task)
    if (run && !begun.has(task)) runtime.scopes.enterWith(run.beginAttempt())
    run?.checkOptions()
    runtime.sources?.beforeTest()
    return onBeforeTryTask?.call(runner, task, options)
  }

  runner.runTask = (task) => {
    const attempt = runtime.tests.get(task)?.attempt
    const body = runTask ? runTask.bind(runner, task) : TestRunner.getTestFn(task)
    runtime.sources?.beforeTest()
    if (attempt) attempt.bodyBeganAt = wallTime()
    // Called directly, the body would have our frames in every failure's stack, where Vitest prints them.
    const start = () => Promise.resolve().then(body)
    return (attempt?.opened?.isGuarded ? attempt.opened.run(start) : start()) as Promise<void>
  }

  // It comes between the body and `afterEach`, also after a failure.
  runner.onTaskFinished = (task) => {
    const attempt = runtime.tests.get(task)?.attempt
    if (attempt) attempt.bodyEndedAt ??= wallTime()
    return onTaskFinished?.call(runner, task)
  }

  runner.onAfterRetryTask = (task, options) => {
    const inherited = onAfterRetryTask?.call(runner, task, options)
    if (!begun.has(task)) settle(task)
    const run = runtime.tests.get(task)
    return run && turnRun ? turnRun.afterAttempt(run).then(() => inherited) : inherited
  }

  runner.onAfterRunTask = (task) => {
    finish(task)
    return onAfterRunTask?.call(runner, task)
  }

  runner.onAfterRunSuite = async (suite) => {
    if (!isConcurrent(suite)) runtime.meter.openSuite = suiteName(suite.suite)
    if (suite === suite.file) {
      if (usesOnly) runtime.meter.journal.add(['only'])
      await closeFile(runtime, suite.file)
    }
    await onAfterRunSuite?.call(runner, suite)
  }
}

function settle(task: RunnerTestCase): void {
  runtime.tests.get(task)?.settleAttempt()
  if (endsWithoutHook(task)) finish(task)
}

function finish(task: RunnerTestCase): void {
  const run = runtime.tests.get(task)
  run?.finish()
  if (run) turnRun?.afterTest(run)
}

const willRun = (task: RunnerTestCase): boolean => task.mode === 'run' && task.result?.state !== 'fail'

function skip(task: RunnerTask): void {
  if (task.mode === 'run') task.mode = 'skip'
  if (task.type === 'suite') task.tasks.forEach(skip)
}
