import type { Budgets, RunBudget } from './budgets.js'
import type { Rates, Run } from './schema.js'
import type { SuiteSide } from './suite-sides.js'

/** A path in a JSON body, or a pattern in its text. Across processes a `RegExp` keeps only these two fields. */
export type PathOrPattern = string | Pick<RegExp, 'source' | 'flags'>

export interface RateLimit {
  /** Requests a minute. */
  rpm?: number
  /** Tokens a minute. */
  tpm?: number
}

/** `rpm` and `tpm` limit the whole run. Any other key is the name of a model, and limits the calls to it. */
export type RateLimits = RateLimit & { [model: string]: RateLimit | number | undefined }

/** Options of the plugin. A flag beats the environment, which beats these. */
export interface Options {
  /** A TOML price file or JSON price book. The default is the nearest `pricing.toml`. */
  prices?: string
  /** Default budgets for each execution. */
  budgets?: Budgets
  /** A cap on the whole run. */
  runBudget?: RunBudget
  /** Calls wait their turn, across workers and children: `{ rpm: 60 }`, or `{ 'gpt-5': { tpm: 30_000 } }`. */
  rateLimit?: RateLimits
  /** How many times to run each test that uses a model. */
  repeat?: number
  /** A name that tests read as `usage.agent`. */
  agent?: string
  /** `record` saves model responses beside the tests, `replay` serves them, and `auto` does whichever a call needs. */
  mode?: Run['mode']
  /** What replay leaves out when it matches requests. */
  replayIgnore?: PathOrPattern[]
  /** What is blanked in recordings and transcripts. */
  redact?: PathOrPattern[]
  /** Saves prompts, replies and failure messages in a file beside the evidence. */
  transcripts?: boolean
  /** A folder that keeps the pages that agents fetch, for a day. */
  cacheDir?: string
  /** Hosts, with or without a port, whose answers are not spend. */
  mockHosts?: string[]
  /** Commands that make no model call. They are not flagged, and get no proxy. */
  ignoreProcesses?: string[]
  /** Every child that is not Node gets what `usage.env()` gives. */
  proxy?: boolean
  /** Hosts, with or without a port, whose model calls the proxy reads, beside those of vendors. */
  proxyHosts?: string[]
  /** Runs only the cases of `ab` tests that have these names. */
  cases?: string[]
  /** Runs only the sides of `ab` tests that have these names. */
  sides?: string[]
  /** Executions of an `ab` test at once, in place of its own setting. */
  concurrency?: number
  /** Where the latest evidence goes. The default is `.quickstarted/evidence.json`. */
  outputFile?: string
}

/** The options of one project with their defaults filled in, and what a process needs to take part in a run. */
export interface Settings extends Omit<Options, 'mode'> {
  root: string
  budgets: Budgets
  repeat: number
  /** In `plan`, tests are collected and every model call is refused. */
  mode: Run['mode'] | 'plan'
  rates?: Record<string, Rates>
  /** Where the run's processes keep their journals and all else that they share. It goes when the run is saved. */
  runFolder?: string
  /** Holds what outlasts a watch run: the count of the run cap, and which servers are metered. */
  lastingFolder?: string
  /** The main process may have servers, and be metering their calls. */
  hasGlobalSetup?: boolean
  /** Under `compare`, the side for which this test file runs. */
  side?: SuiteSide
  /** Under `plan --pilot`, only `ab` tests run, each on this many cases. */
  abPilot?: number
  /** Why no live call may be made, whatever the mode. */
  refuseLive?: string
  /** The variables that set the mode and the cap, each with the values that would change nothing. */
  guardVariables?: Record<string, string[]>
  /** Without isolation, a worker keeps its fixtures from one file to the next. */
  workersAreShared?: boolean
  /** A watch rerun could not be set up, so it must not spend. */
  skipAll?: boolean
}

/** In these modes no call may reach a vendor. */
export const isOffline = (mode: Settings['mode']): boolean => mode === 'replay' || mode === 'plan'

export const DEFAULT_SETTINGS: Settings = { root: '', budgets: {}, repeat: 1, mode: 'live' }
