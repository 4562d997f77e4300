import type { RunnerTask, RunnerTaskResult, RunnerTestCase, RunnerTestFile } from 'vitest'
import type { Reporter, TestCase, TestModule, TestProject, TestSpecification, Vitest } from 'vitest/node'
import { patch } from '../basics/patch.js'
import { WRAPPED } from '../basics/shared-keys.js'
import type { FixtureFunction, FixtureWrapper } from './fixture-types.js'
import { OLDER_WORKER_ENTRY, olderInlineOptions } from './older-versions.js'

// Every part of Vitest that we use and that its published types leave out. The tests pin each on 4.1 and 5.
// The sources are under https://github.com/vitest-dev/vitest/tree/v4.1.0/packages

/** The name under which the main process provides its workers' settings. */
export const SETTINGS_KEY = 'quickstarted'
/** The same for the turns of a comparison, by the path of their files. */
export const TURNS_KEY = 'quickstarted turns'
/** Under `plan`, the key in a test file's `meta` that says whether a run may have more of its tests. */
export const MAY_LACK_TESTS = 'quickstarted_may_lack_tests'
/** Its value. A text means that a key's placeholder may have caused the file's skips, which only earlier runs can settle. */
export type Lack = boolean | 'names a key' | 'has a key'

// In the main process: vitest/src/node/core.ts and vitest/src/node/reporters

/** A reporter that prints to the terminal. */
interface PrintingReporter extends Reporter {
  getTestCaseSuffix?(test: TestCase): string
  summary?: { createSummary?(): string[] }
  options?: { outputFile?: string }
  reportSummary?: unknown
}

type Internal = Vitest & { reporters?: PrintingReporter[]; filenamePattern?: string[] }

export function reportersOf(vitest: Vitest): PrintingReporter[] {
  const { reporters } = vitest as Internal
  if (Array.isArray(reporters)) return reporters
  throw new Error('quickstarted cannot join the reporters of this version of Vitest. Upgrade quickstarted')
}

/** Replaces the list, since Vitest may be going through it. */
export function setReporters(vitest: Vitest, reporters: Reporter[]): void {
  ;(vitest as Internal).reporters = reporters
}

/** `start` finds the test files and hands them to `runFiles`. This gives them to `run` instead, which can then make runs of its own. */
export function replaceFirstRun(vitest: Vitest, run: (specifications: TestSpecification[]) => Promise<void>): void {
  const runner = vitest as unknown as { runFiles?(specifications: TestSpecification[]): Promise<unknown> }
  if (!runner.runFiles) throw new Error('quickstarted cannot compare on this version of Vitest. Upgrade quickstarted')
  runner.runFiles = async (specifications) => {
    delete runner.runFiles
    await run(specifications)
    return { testModules: [], unhandledErrors: [] }
  }
}

/** Whether a reporter prints failures and the closing summary, as all do that extend the one in base.ts. */
export const printsSummary = (reporter: PrintingReporter): boolean => typeof reporter.reportSummary === 'function'

/** The `dist` folder of the Vitest that is running. */
export const distOf = (vitest: Vitest): string => (vitest as Vitest & { distPath: string }).distPath

/** Has Vite load these files, and not Node. `server.deps.inline` is read only once, in node/resolver.ts. */
export function inlineFiles(project: TestProject, files: RegExp): void {
  const options =
    (project as { _resolver?: { options?: { inline?: true | unknown[] } } })._resolver?.options ??
    olderInlineOptions(project)
  if (!options) throw new Error('quickstarted found two copies of Vitest, and cannot join this one. Install only one')
  if (options.inline !== true) options.inline = [...(options.inline ?? []), files]
}

/** Whether a reporter keeps a live window at the bottom of the terminal. */
export const hasLiveWindow = (vitest: Vitest): boolean =>
  reportersOf(vitest).some((reporter) => reporter.summary?.createSummary)

/** Adds text after each test's line, and lines to the live window. Drawing beside the reporters would garble it. */
export function addToReporters(
  vitest: Vitest,
  suffixOf: (test: TestCase) => string,
  windowLines: () => string[],
): void {
  for (const reporter of reportersOf(vitest)) {
    const { getTestCaseSuffix, summary } = reporter
    if (getTestCaseSuffix)
      reporter.getTestCaseSuffix = (test) => getTestCaseSuffix.call(reporter, test) + suffixOf(test)
    const createSummary = summary?.createSummary
    if (summary && createSummary) {
      summary.createSummary = () => createSummary.call(summary).toSpliced(-1, 0, ...windowLines())
    }
  }
}

/** A module that serves as a reporter has no constructor. */
const classOf = (reporter: Reporter): string => reporter.constructor?.name ?? ''

const MACHINE_REPORTERS: Record<string, string> = {
  JsonReporter: 'json',
  JUnitReporter: 'junit',
  TapReporter: 'tap',
  TapFlatReporter: 'tap',
}

/** A summary in the middle of JSON or XML would break whatever reads it. */
export function stdoutIsTaken(vitest: Vitest): boolean {
  const { outputFile } = vitest.config
  return reportersOf(vitest).some((reporter) => {
    const name = MACHINE_REPORTERS[classOf(reporter)]
    const file =
      reporter.options?.outputFile ?? (typeof outputFile === 'string' ? outputFile : name && outputFile?.[name])
    return name === 'tap' || (name !== undefined && !file)
  })
}

export const writesBlob = (vitest: Vitest): boolean =>
  reportersOf(vitest).some((reporter) => classOf(reporter) === 'BlobReporter')

/** Whether it was started with `--merge-reports`. */
export const isMerging = (vitest: Vitest): boolean => vitest.state.blobs !== undefined

export const isBenchmark = (vitest: Vitest): boolean => (vitest.config as { mode: string }).mode === 'benchmark'

/** Whether a command line or a script starts one of Vitest's own workers. */
export const isWorkerEntry = (command: string): boolean =>
  /[\\/]vitest[\\/]dist[\\/]workers[\\/]/.test(command) || OLDER_WORKER_ENTRY.test(command)

export const hasFileFilter = (vitest: Vitest): boolean => Boolean((vitest as Internal).filenamePattern?.length)

export const fileTaskOf = (module: TestModule): RunnerTestFile => (module as TestModule & { task: RunnerTestFile }).task

/** The test file that was running when an unhandled error arose. */
export const fileOfError = (error: unknown): unknown =>
  (error as { VITEST_TEST_PATH?: string } | null)?.VITEST_TEST_PATH

export const testTaskOf = (test: TestCase): RunnerTestCase => (test as TestCase & { task: RunnerTestCase }).task

/** Takes a value out of a test file's `meta`, so that other reporters do not print it. */
export function takeMeta(module: TestModule, key: string): string | undefined {
  const meta = module.meta() as Record<string, string | undefined>
  const value = meta[key]
  delete meta[key]
  return value
}

// In a worker: vitest/src/runtime/utils.ts and runner/src

interface WorkerState {
  config: { testTimeout: number }
}

/** Absent outside Vitest's workers. */
export const workerState = (): WorkerState | undefined =>
  (globalThis as { __vitest_worker__?: WorkerState }).__vitest_worker__

/** Vitest sets `pending` when a test skips itself. */
export const resultOf = (task: RunnerTask): (RunnerTaskResult & { pending?: boolean }) | undefined => task.result

/** Vitest counts retries across repeats. */
export const retriesSoFar = (task: RunnerTestCase): number => task.result?.retryCount ?? 0

/** The calls of `expect` in the latest attempt, as `requireAssertions` counts them: vitest/src/runtime/runners/test.ts */
export function assertionsOf({ context }: RunnerTestCase): number {
  const usesOwn = Reflect.get(context, '_local')
  const expect = usesOwn ? context.expect : Reflect.get(globalThis, Symbol.for('expect-global'))
  return expect?.getState().assertionCalls ?? 0
}

/** Vitest 4 carries one round's failure into the next, where it would set off a retry. */
export function clearFailure({ result }: RunnerTestCase): void {
  if (result) result.state = 'run'
}

/** Fails the attempt that is under way, even if it skipped itself. */
export function failAttempt({ result }: RunnerTestCase): void {
  if (result) Object.assign(result, { pending: false, state: 'fail' })
}

/** Lowering `retry` would do nothing, since Vitest has read the count already. But it asks the condition after each attempt. */
export function stopRetries(task: RunnerTestCase, declared: RunnerTestCase['retry']): void {
  const count = typeof declared === 'object' ? declared.count : declared
  if (count) task.retry = { count, condition: () => false }
}

/**
 * Lets `take` keep a failure of `expect.soft` from the test, and gives the function that undoes this. Vitest marks the
 * test as failed and pushes onto its errors, still in the caller's async context: see expect/src/utils.ts.
 */
export function divertSoftFailures({ result }: RunnerTestCase, take: (error: unknown) => boolean): () => void {
  if (!result) return () => {}
  const errors = result.errors ?? []
  let { state } = result
  const push = (error: (typeof errors)[number]): number => {
    if (!take(error)) {
      state = 'fail'
      errors[errors.length] = error
    }
    result.state = state
    return errors.length
  }
  // Not enumerable, since Vitest sends the result to the main process.
  result.errors = Object.defineProperty(errors, 'push', { value: push, configurable: true })
  return () => {
    Reflect.deleteProperty(errors, 'push')
    if (errors.length === 0) result.errors = undefined
  }
}

// Only their words tell these errors from others.
export const TIMEOUT_MESSAGE = /^(Test|Hook) timed out in \d+ms/
export const ASSERTION_COUNT_MESSAGE = /^expected (any )?number of assertion/

/** Vitest serialises an error's class as `Function<Name>`. */
export const serialisedClassName = (serialised: unknown): string | undefined =>
  /^Function<(.+)>$/.exec(String(serialised))?.[1]

/** Vitest calls no further hook for a test that was skipped while it ran. */
export const endsWithoutHook = (task: RunnerTestCase): boolean =>
  resultOf(task)?.pending === true || task.result?.state === 'skip'

/** Fails a test or file after Vitest has judged it. */
export function markFailed({ result }: RunnerTask, { name, message, stack }: Error): void {
  if (!result) return
  result.state = 'fail'
  if (!result.errors?.some((error) => error.message === message)) {
    result.errors = [...(result.errors ?? []), { name, message, stack }]
  }
}

/**
 * Decides how often a test repeats while it runs, since only its first round shows whether it uses a model.
 * `runTest` in run.ts reads `repeats` once, but compares with it after every round. No hook can end the rounds: an
 * error or a skip would change the test's result. The caller must check that it got the rounds that it asked for.
 */
export function repeatWhile(task: RunnerTestCase, furtherRounds: () => number): void {
  task.repeats = { valueOf: furtherRounds } as number
}

interface Fixture {
  name: string
  scope: 'test' | 'file' | 'worker'
  value: unknown
}

interface Fixtures {
  parseUserFixtures(...args: unknown[]): Map<string, Fixture>
}

/**
 * Lets `wrap` replace the function of each file- and worker-scoped fixture that is defined from now on, and says
 * whether it could. Vitest runs those inside whichever test needs them first, and tells no hook: see fixture.ts.
 */
export function wrapSharedFixtures(test: object, wrap: FixtureWrapper): boolean {
  const chain = Object.getOwnPropertySymbols(test).find(({ description }) => description === 'kChainableContext')
  const fixtures = chain && (test as Record<symbol, { getFixtures?(): Fixtures }>)[chain]?.getFixtures?.()
  if (!fixtures) return false
  const undo = patch(Object.getPrototypeOf(fixtures) as Fixtures, 'parseUserFixtures', (parse) => {
    return function (this: Fixtures, ...args) {
      const all = parse.apply(this, args)
      for (const fixture of all.values()) {
        const { scope, value } = fixture
        if (scope === 'test' || typeof value !== 'function' || WRAPPED in value) continue
        fixture.value = Object.assign(wrap(value as FixtureFunction, { name: fixture.name, scope }), value, {
          [WRAPPED]: true,
        })
      }
      return all
    }
  })
  return undo !== undefined
}
