import { join } from 'node:path'
import { inspect, isDeepStrictEqual } from 'node:util'
import type { TestProject, Vitest } from 'vitest/node'
import { bundlePath } from '../../basics/bundles.js'
import { InputError } from '../../basics/error.js'
import { REPORTER_OPTIONS } from '../../basics/shared-keys.js'
import { DEFAULT_SETTINGS, type Options, type PathOrPattern, type Settings } from '../../domain/options.js'
import type { Pricing } from '../../domain/schema.js'
import { LATEST_EVIDENCE } from '../../evidence/store.js'
import { loadPrices } from '../../pricing/load.js'
import { reportersOf, workerState } from '../internals.js'
import { poolOptionsOf } from '../older-versions.js'
import { handedOver } from './handover.js'
import { OPTION_NAMES, OPTIONS } from './option-table.js'
import { environmentOptions, guardVariables, mergeOptions, onlyOptions, optionIn, parseOptions } from './options.js'

export const PLUGIN_NAME = 'quickstarted'

export interface PluginApi {
  options: Options
  /** The user's global setups, where ours has taken their place and runs them. */
  globalSetup: string[]
}

export const pluginsOf = (vite: Vitest['vite']): PluginApi[] =>
  vite.config.plugins.filter(({ name }) => name === PLUGIN_NAME).map(({ api }) => api)

/** The options of one Vitest, gathered from its plugins, its reporter, the environment and the flags. */
export class Configuration {
  readonly root: string
  readonly options: Options
  readonly outputFile: string
  readonly guardVariables: Record<string, string[]>
  /** Why no live call may be made, if Vitest's own `--mode` seems to be meant for us. */
  readonly mistakenMode: string | undefined
  private readonly byProject = new Map<TestProject, Options>()

  constructor(vitest: Vitest) {
    const { root, outputFile } = vitest.config
    const ofPlugins = (vite: Vitest['vite']) =>
      pluginsOf(vite).map(({ options }) => parseOptions(options, 'plugin options', root))
    const ofReporters = reportersOf(vitest).flatMap((reporter) =>
      REPORTER_OPTIONS in reporter ? parseReporterOptions(reporter[REPORTER_OPTIONS], root) : [],
    )
    const named = typeof outputFile === 'object' ? outputFile.quickstarted : undefined
    const shared = mergeOptions(...ofPlugins(vitest.vite))
    const above = mergeOptions(
      ...ofReporters,
      parseOptions({ outputFile: named }, '--outputFile.quickstarted', root),
      environmentOptions(),
      handedOver().flags ?? {},
    )

    for (const project of vitest.projects) {
      this.byProject.set(project, mergeOptions(shared, ...ofPlugins(project.vite), above))
    }
    const all = [mergeOptions(shared, above), ...this.byProject.values()]
    rejectConflicts(all)
    this.root = root
    this.options = mergeOptions(...all)
    this.guardVariables = guardVariables(this.options, handedOver().flags ?? {})
    this.mistakenMode = this.options.mode === undefined ? mistakenMode(vitest.vite.config.mode) : undefined
    this.outputFile = this.options.outputFile ?? join(root, LATEST_EVIDENCE)
  }

  /** Read for each run, so that an edit counts in the next watch run. */
  prices(): Pricing | null {
    const prices = loadPrices(this.options.prices)
    const unpriced = Object.keys(prices?.rates ?? {}).length === 0
    if (unpriced && this.options.runBudget?.max_usd !== undefined && this.options.mode !== 'replay') {
      throw new InputError(
        'runBudget.max_usd needs prices, and there are none. Add a pricing.toml, or cap the run with runBudget.max_tokens',
      )
    }
    return prices
  }

  settingsFor(project: TestProject): Settings {
    const runWide = onlyOptions(this.options, ({ runWide }) => runWide)
    const options = mergeOptions(this.byProject.get(project) ?? this.options, runWide)
    const workersAreShared = [project.config, ...poolOptionsOf(project.config)].some(({ isolate }) => isolate === false)
    const patterns = { redact: asData(options.redact), replayIgnore: asData(options.replayIgnore) }
    return { ...DEFAULT_SETTINGS, ...options, ...patterns, root: this.root, workersAreShared }
  }
}

function mistakenMode(ofVite: string): string | undefined {
  if (ofVite !== 'replay' && ofVite !== 'auto') return undefined
  return `vitest --mode ${ofVite} sets Vite's mode, and not ours, so this call would be billed. Use quickstarted run --mode ${ofVite} or, if that is meant, set QUICKSTARTED_MODE=live`
}

/** Settings reach other processes as JSON, in which a `RegExp` would be empty. */
const asData = (items: PathOrPattern[] | undefined): PathOrPattern[] | undefined =>
  items?.map((item) => (typeof item === 'string' ? item : { source: item.source, flags: item.flags }))

/** Vitest drops a configured reporter, options and all, when a flag names another. */
function parseReporterOptions(value: unknown, root: string): Options {
  const options = parseOptions(value, 'reporter options', root)
  const guards = onlyOptions(options, ({ guard }) => guard)
  const names = Object.keys(guards)
  if (names.length === 0) return options
  const line = `plugins: [quickstarted(${inspect(guards, { breakLength: Number.POSITIVE_INFINITY })})]`
  throw new InputError(
    `reporter options: a --reporter flag would drop ${names.join(' and ')}, and the run would spend unguarded. ` +
      `Use the plugin: import { quickstarted } from 'quickstarted/plugin', then ${line}`,
  )
}

function rejectConflicts(projects: Options[]): void {
  for (const name of OPTION_NAMES.filter((each) => OPTIONS[each].runWide)) {
    const [first, ...others] = projects.map((options) => optionIn(options, name)).filter((value) => value !== undefined)
    if (others.some((other) => !isDeepStrictEqual(other, first))) {
      throw new InputError(
        `plugin options: ${name} applies to the whole run, but projects set it differently; set it once`,
      )
    }
  }
}

/** A Vitest that runs inside another's test leaves that worker's capture alone. */
export function hasGlobalSetup(vitest: Vitest): boolean {
  if (workerState()) return false
  const ours = bundlePath('late-attach.js')
  return [vitest, ...vitest.projects].some(
    ({ config, vite }) =>
      [config.globalSetup].flat().some((file) => file !== ours) ||
      pluginsOf(vite).some((api) => api.globalSetup.length > 0),
  )
}
