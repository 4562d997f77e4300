import { test } from 'vitest'
import { checkFields, checkValue, type Rule, rules } from '../../../basics/fields.js'
import { isObject } from '../../../basics/json.js'
import { LIMITS } from '../../../basics/limits.js'
import { show } from '../../../basics/nearest.js'
import { integer } from '../../../basics/numbers.js'
import { budgetRules } from '../../../domain/budgets.js'
import { workerState } from '../../internals.js'
import { runtime, withTestRun } from '../fixture.js'
import { type DeclaredOptions, testOptionRules } from '../test-options.js'
import { TestRunner } from '../test-runner.js'
import { casesByName } from './cases.js'
import { grid } from './grid.js'
import type { AbOptions, AnyBody, AnyOptions, Body, CaseIdFor, Dataset, Definition } from './options.js'
import { pilotOf } from './pilot.js'
import { AbRun } from './run.js'
import { selected } from './selection.js'
import { traitsOfSides } from './traits.js'

const dataset: Rule = {
  expected: 'an object of names and values, or a list of items with a name or an id',
  accepts: (value) => typeof value === 'object',
}

const stopEarlyRule: Rule = {
  expected: 'true, false or { max_usd }',
  accepts: (value) => rules.boolean.accepts(value) || rules.object.accepts(value),
}

const optionRules = {
  ...testOptionRules,
  sides: rules.object,
  cases: dataset,
  caseId: rules.name,
  concurrency: rules.repeat,
  stopEarly: stopEarlyRule,
  minPassRate: rules.fraction,
  minScore: rules.object,
  maxScore: rules.object,
  maxLatency: rules.object,
  rankBy: rules.name,
  margin: rules.fraction,
  timeout: rules.amount,
  setup: rules.callback,
  teardown: rules.callback,
}

export type AbFunction = <Sides extends object, State = undefined, Cases extends Dataset | undefined = undefined>(
  name: string,
  options: AbOptions<Sides, State, Cases> & NoInfer<CaseIdFor<Cases>>,
  body: Body<Sides, State, Cases>,
) => void

export interface Ab extends AbFunction {
  skip: AbFunction
  only: AbFunction
  skipIf(condition: unknown): AbFunction
  /**
   * A side for every combination of the factors, named as "model=gpt-5, prompt=terse". The first is the baseline.
   * @example const sides = ab.grid({ model: ['gpt-5', 'gpt-5-mini'], prompt: { terse, thorough } })
   */
  grid: typeof grid
}

type Mode = { skip?: boolean; only?: boolean }

function inMode(mode: Mode): AbFunction {
  return (name, options, body) => register(name, options as AnyOptions, body as AnyBody, mode)
}

/**
 * Registers one test that runs `body` for each side and case, `repeat` times, and compares the sides.
 *
 * @example
 * ab('refund prompt', { sides: { terse: promptA, verbose: promptB }, cases, concurrency: 8 }, async (prompt, { input, usage }) => {
 *   const reply = await agent.ask(prompt, input.question)
 *   usage.score('quality', await usage.judge(() => grade(reply, input.answer)))
 * })
 */
export const ab: Ab = Object.assign(inMode({}), {
  skip: inMode({ skip: true }),
  only: inMode({ only: true }),
  skipIf: (condition: unknown) => inMode(condition ? { skip: true } : {}),
  grid,
})

function checkOptions(place: string, options: AnyOptions, body: AnyBody): void {
  checkFields(place, options, optionRules)
  checkFields(`${place}: budgets`, options.budgets ?? {}, budgetRules)
  checkValue(place, 'body', body, rules.callback)
  checkFields(`${place}: maxLatency`, options.maxLatency ?? {}, { p95: rules.positive, firstTokenP95: rules.positive })
  if (isObject(options.stopEarly)) checkFields(`${place}: stopEarly`, options.stopEarly, { max_usd: rules.positive })
  for (const gate of ['minScore', 'maxScore'] as const) {
    for (const [score, bound] of Object.entries(options[gate] ?? {})) {
      checkValue(`${place}: ${gate}`, score, bound, rules.fraction)
    }
  }
  const inBoth = Object.keys(options.maxScore ?? {}).find((score) => Object.hasOwn(options.minScore ?? {}, score))
  if (inBoth !== undefined) {
    throw new TypeError(
      `${place}: minScore and maxScore both name ${show(inBoth)}. Keep maxScore if lower is better, and minScore otherwise`,
    )
  }
  const sides = Object.keys(options.sides ?? {}).length
  if (sides === 0) throw new TypeError(`${place}: sides needs at least one entry`)
  if (sides > LIMITS.sides) {
    throw new TypeError(`${place}: ${integer(sides)} sides are more than the limit of ${LIMITS.sides}. Split the test`)
  }
}

/** The names keep a skipped test's recordings from being pruned. It may be skipped because its dataset is not there. */
function casesIfKnown(options: AnyOptions): string[] {
  try {
    return [...casesByName('', options.cases ?? [], options.caseId).keys()]
  } catch {
    return []
  }
}

function define(place: string, options: AnyOptions, body: AnyBody): Definition {
  checkOptions(place, options, body)
  const { settings } = runtime.meter
  const inputs = options.cases ? casesByName(place, options.cases, options.caseId) : undefined
  return {
    options,
    body,
    inputs,
    sides: selected(Object.keys(options.sides), settings.sides),
    // Under `--case`, a test without cases has none of those that are wanted.
    cases: inputs || settings.cases ? selected(inputs?.keys() ?? [], settings.cases) : undefined,
    concurrency: settings.concurrency ?? options.concurrency ?? 1,
    inheritedTimeout: TestRunner.getCurrentSuite().options?.timeout ?? workerState()?.config.testTimeout ?? 5000,
  }
}

function register(name: string, options: AnyOptions, body: AnyBody, mode: Mode): void {
  if (mode.skip) {
    const declared: DeclaredOptions = { cases: casesIfKnown(options) }
    test.skip(name, { meta: { quickstarted: declared } }, () => {})
    return
  }
  const { settings } = runtime.meter
  const whole = define(`ab(${JSON.stringify(name)})`, options, body)
  const definition = settings.abPilot ? pilotOf(whole, settings.abPilot, settings) : whole
  const { sides, cases, concurrency } = definition
  const { budgets, repeat, stopEarly } = definition.options
  const declared: DeclaredOptions = { budgets, repeat, sides, cases, concurrency, stopEarly: Boolean(stopEarly) }
  if (settings.mode === 'plan') declared.traits = traitsOfSides(options.sides)
  const nothingSelected = sides.length === 0 || cases?.length === 0
  // Each execution has its own timeout, so the test as a whole has none.
  test(
    name,
    { ...(nothingSelected ? { skip: true } : mode), timeout: 0, meta: { quickstarted: declared } },
    (context) => withTestRun(context.task, (run) => new AbRun(run, context, definition).run()),
  )
}
