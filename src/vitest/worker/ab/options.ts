import type { ExpectStatic, RunnerTestCase } from 'vitest'
import type { Usage } from '../../../usage/usage.js'
import type { TestOptions } from '../test-options.js'

/** What one execution of an `ab` test is given. */
export interface AbContext<State = undefined, Input = undefined> {
  /** This execution's own usage. */
  usage: Usage
  /** The side's name. */
  side: string
  /** The case's name, if the test has cases. */
  case: string | undefined
  /** The case's value. All its executions get the same one, so do not change it. */
  input: Input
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

type NamedItem = { name: string | number } | { id: string | number }

/** Names and values, or a list of items that each have a `name`, an `id` or the field that `caseId` names. */
export type Dataset = readonly object[] | (object & { [Symbol.iterator]?: never })

/** Demands `caseId` of a list whose items have neither a `name` nor an `id`. */
export type CaseIdFor<Cases> = Cases extends readonly NamedItem[]
  ? unknown
  : Cases extends readonly object[]
    ? { caseId: string }
    : unknown

export type InputOf<Cases> = Cases extends readonly (infer Item)[]
  ? Item
  : Cases extends object
    ? Cases[keyof Cases]
    : undefined

export interface AbOptions<Sides, State = undefined, Cases = undefined> extends TestOptions {
  /** Each side's name and the value that the test gets for it. The first is the baseline. */
  sides: Sides
  /** Every side runs on every case, and gets its value as `input`. */
  cases?: Cases
  /** The field that identifies an item of a list of cases, such as `task_id`. The default is `name`, else `id`. */
  caseId?: keyof InputOf<Cases> & string
  /** Executions at once. The default is 1. */
  concurrency?: number
  /** Runs only what may change the choice of a side. `max_usd` is the most that it may spend, judges included. */
  stopEarly?: boolean | { max_usd?: number }
  /** The success rate that every side needs. The default is 1. */
  minPassRate?: number
  /** The mean that every side needs of each of these scores. */
  minScore?: Record<string, number>
  /** The most that a side's mean may be, for scores where lower is better. */
  maxScore?: Record<string, number>
  /** The most milliseconds that 95% of a side's executions may take, or wait for their first token. */
  maxLatency?: { p95?: number; firstTokenP95?: number }
  /** The score that ranks the sides, or `success`. By default, a side must hold its own on success and every score. */
  rankBy?: string
  /** The loss in that figure that counts as equal. The default is 0.05. */
  margin?: number
  /** Milliseconds for each execution. The default is the suite's timeout, raised to fit `max_seconds`. */
  timeout?: number
  /** Runs before each execution. What it returns is the context's `state`. */
  setup?: (value: Sides[keyof Sides], context: AbContext<undefined, InputOf<Cases>>) => State | Promise<State>
  /** Runs after each execution whose set-up finished, whatever became of it. */
  teardown?: Body<Sides, State, Cases>
}

export type Body<Sides, State, Cases> = (
  value: Sides[keyof Sides],
  context: AbContext<State, InputOf<Cases>>,
) => unknown

/** The same without the user's types, as the code that runs a test sees them. */
export type AnyOptions = AbOptions<Record<string, unknown>, unknown, Record<string, unknown>>
export type AnyBody = Body<Record<string, unknown>, unknown, Record<string, unknown>>

/** An `ab` test as it was declared, with what `--side` and `--case` leave of it. */
export interface Definition {
  options: AnyOptions
  body: AnyBody
  sides: string[]
  /** `undefined` for an experiment without cases. */
  cases: string[] | undefined
  /** Of every case, selected or not. */
  inputs: Map<string, unknown> | undefined
  concurrency: number
  /** In a pilot, so many executions end before the others start. */
  firstWave?: number
  inheritedTimeout: number
}
