import { type ExpectStatic, type RunnerTestCase, type TestContext, TestRunner, test } from 'vitest'
import { countExclusions, countPasses, passRate } from '../evidence/pass-rate.js'
import type { Classification } from '../evidence/schema.js'
import { messageOf } from '../input/error.js'
import { budgetRules, checkFields, rules } from '../input/fields.js'
import { exclusions, percent } from '../views/numbers.js'
import { after } from './clock.js'
import type { Execution, Verdict } from './execution.js'
import { runtime, withTestRun } from './fixture.js'
import { timeoutFor } from './settings.js'
import { type TestOptions, testOptionRules } from './test-options.js'
import type { TestRun } from './test-run.js'
import { createUsage, type Usage } from './usage.js'

/** What one execution of an `ab` test is given. */
export interface AbContext<State = undefined> {
  /** This execution's own usage. */
  usage: Usage
  /** The side's name. */
  side: string
  /** Counts from 1. */
  repetition: number
  /** What `setup` returned for this execution. */
  state: State
  /** Aborts when the execution times out or is stopped. */
  signal: AbortSignal
  /** Ends this execution as `skipped`, and leaves it out of the pass rate. */
  skip(note?: string): never
  expect: ExpectStatic
  task: Readonly<RunnerTestCase>
}

export interface AbOptions<Sides, State = undefined> extends TestOptions {
  /** Each side's name and the value that the test gets for it. The first is the baseline. */
  sides: Sides
  /** The pass rate that every side needs. The default is 1. */
  minPassRate?: number
  /** Milliseconds for each execution. The default is the suite's timeout, raised to fit `max_seconds`. */
  timeout?: number
  /** Runs before each execution. What it returns is the context's `state`. */
  setup?: (value: Sides[keyof Sides], context: AbContext) => State | Promise<State>
  /** Runs after each execution whose set-up finished, whatever became of it. */
  teardown?: (value: Sides[keyof Sides], context: AbContext<State>) => unknown
}

type Body<Sides, State> = (value: Sides[keyof Sides], context: AbContext<State>) => unknown

interface Trial {
  side: string
  classification: Classification
  error?: unknown
}

const optionRules = {
  ...testOptionRules,
  sides: rules.object,
  minPassRate: rules.fraction,
  timeout: rules.amount,
  setup: rules.callback,
  teardown: rules.callback,
}

/**
 * Registers one test that runs `body` for each side, `repeat` times, and compares the sides.
 *
 * @example
 * ab('refund prompt', { sides: { terse: promptA, verbose: promptB }, repeat: 10, minPassRate: 0.8 }, async (prompt) => {
 *   expect(await agent.ask(prompt)).toContain('30 days')
 * })
 */
export function ab<Sides extends object, State = undefined>(
  name: string,
  options: AbOptions<Sides, State>,
  body: Body<Sides, State>,
): void {
  const place = `ab(${JSON.stringify(name)})`
  checkFields(place, options, optionRules)
  checkFields(`${place}: budgets`, options.budgets ?? {}, budgetRules)
  checkFields(place, { body: body ?? '' }, { body: rules.callback })
  const sides = Object.keys(options.sides ?? {})
  if (sides.length === 0) throw new TypeError(`${place}: sides needs at least one entry`)

  const { budgets, repeat } = options
  const inheritedTimeout = TestRunner.getCurrentSuite().options?.timeout ?? configuredTimeout()
  // Each execution has its own timeout, so the test as a whole has none.
  test(name, { timeout: 0, meta: { quickstarted: { budgets, repeat, sides } as TestOptions } }, (context) =>
    withTestRun(context.task, async (run) => {
      const timeout = timeoutOf(options.timeout, inheritedTimeout, run.budgets.max_seconds)
      const trials: Trial[] = []
      for (let round = 0; round < run.repeat; round++) {
        // Each round starts with another side, so that none always finds the prompt cache warm.
        const first = round % sides.length
        for (const side of [...sides.slice(first), ...sides.slice(0, first)]) {
          const stop = run.file.cap?.stopReason()
          if (stop) throw run.interrupt(stop)
          if (context.signal.aborted) throw context.signal.reason
          trials.push(await runSide(run, run.openSide(side, round + 1), { options, body, context, side, timeout }))
        }
      }
      if (run.executions.some(({ stop }) => stop)) run.forbidRetry()
      judge(sides, trials, options.minPassRate ?? 1)
    }),
  )
}

function configuredTimeout(): number {
  const { __vitest_worker__: worker } = globalThis as { __vitest_worker__?: { config: { testTimeout: number } } }
  return worker?.config.testTimeout ?? 5000
}

function timeoutOf(own: number | undefined, inherited: number, maxSeconds: number | undefined): number {
  if (maxSeconds === undefined) return own ?? inherited
  if (own === undefined) return inherited && Math.max(inherited, timeoutFor(maxSeconds))
  if (own === 0 || own >= maxSeconds * 1000) return own
  throw new Error(
    `quickstarted: the timeout of ${own} ms is shorter than the budget max_seconds = ${maxSeconds}. Set { timeout: ${timeoutFor(maxSeconds)} } or leave it out`,
  )
}

interface SideRun<Sides, State> {
  options: AbOptions<Sides, State>
  body: Body<Sides, State>
  context: TestContext
  side: string
  timeout: number
}

class Skip extends Error {}

async function runSide<Sides, State>(run: TestRun, execution: Execution, plan: SideRun<Sides, State>): Promise<Trial> {
  const { options, body, context: outer, side, timeout } = plan
  const value = options.sides[side as keyof Sides]
  const controller = new AbortController()
  const context: AbContext<State> = {
    usage: createUsage(runtime, execution.root),
    side,
    repetition: execution.position.repetition,
    state: undefined as State,
    signal: controller.signal,
    skip(note) {
      throw new Skip(note)
    },
    get expect() {
      return outer.expect
    },
    task: outer.task,
  }
  const errors: unknown[] = []
  const attempt = async (step: () => unknown) => {
    try {
      await limited(() => runtime.scopes.run({ session: execution.root }, step), timeout, outer.signal)
    } catch (error) {
      errors.push(error)
      controller.abort(error)
    }
  }

  const { result } = run.task
  const errorsBefore = result?.errors?.length ?? 0
  let prepared = false
  await attempt(() =>
    execution.run(async () => {
      if (options.setup) context.state = await options.setup(value, context as AbContext)
      prepared = true
      if (!controller.signal.aborted) await body(value, context)
    }),
  )
  if (prepared && options.teardown) await attempt(() => options.teardown?.(value, context))
  // `expect.soft` fails the whole Vitest test, where it should fail only this execution.
  if (result?.state === 'fail' && result.errors && result.errors.length > errorsBefore) {
    errors.push(...result.errors.splice(errorsBefore).map((soft) => Object.assign(new Error(), soft)))
    result.state = 'run'
  }

  const error = errors.find((each) => !(each instanceof Skip))
  const failed = errors.some((each) => !(each instanceof Skip))
  const verdict: Verdict = outer.signal.aborted
    ? 'interrupted'
    : failed
      ? 'failed'
      : errors.length > 0
        ? 'skipped'
        : 'passed'
  run.closeSide(execution, verdict)
  return { side, classification: execution.classification ?? verdict, error: execution.stop?.error ?? error }
}

function limited(step: () => unknown, timeout: number, cancelled: AbortSignal): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const settle = (finish: (outcome: unknown) => void) => (outcome: unknown) => {
      cancelTimer?.()
      cancelled.removeEventListener('abort', onCancel)
      finish(outcome)
    }
    const onCancel = () => settle(reject)(cancelled.reason)
    const onTimeout = () =>
      settle(reject)(new Error(`The execution timed out in ${timeout}ms. Give ab a longer timeout.`))
    const cancelTimer = timeout > 0 ? after(timeout, onTimeout) : undefined
    cancelled.addEventListener('abort', onCancel)
    Promise.resolve().then(step).then(settle(resolve), settle(reject))
  })
}

function judge(sides: string[], trials: Trial[], minPassRate: number): void {
  const problems: string[] = []
  let cause: unknown
  for (const side of sides) {
    const own = trials.filter((trial) => trial.side === side)
    const counts = countPasses(own)
    const rate = passRate(counts)
    if (rate !== null && rate >= minPassRate) continue
    const error = (own.find(({ classification }) => classification === 'failed') ?? own.find((trial) => trial.error))
      ?.error
    const excluded = exclusions(countExclusions(own))
    const score =
      rate === null
        ? 'has no execution that counts'
        : `passed ${counts.passed} of ${counts.passed + counts.failed}, below the minPassRate of ${percent(minPassRate)}`
    problems.push(
      `Side "${side}" ${score}${excluded && ` (left out: ${excluded})`}${error ? `: ${messageOf(error)}` : ''}`,
    )
    cause ??= error
  }
  if (problems.length > 0) throw new Error(problems.join('\n'), cause === undefined ? {} : { cause })
}
