import { resolve } from 'node:path'
import { createVitest, parseCLI, type TestModule, type TestProject } from 'vitest/node'
import type { PlannedSuite, PlannedTest } from '../../analysis/plan/suite.js'
import { InputError } from '../../basics/error.js'
import { object } from '../../basics/json.js'
import { pathFrom } from '../../basics/paths.js'
import { compareText } from '../../basics/text.js'
import { mergeBudgets } from '../../domain/budgets.js'
import { testId } from '../../domain/raw.js'
import type { DeclaredTest } from '../../replay/inventory.js'
import { type Lack, MAY_LACK_TESTS, setReporters, testTaskOf } from '../internals.js'
import { nameOf, occurrenceOf } from '../worker/test-names.js'
import { declaredOptions } from '../worker/test-options.js'
import { Configuration, hasGlobalSetup } from './configuration.js'
import { declaredTest } from './declared-test.js'
import { injectRunner, provideSettings } from './inject.js'
import { GLOBAL_SETUP, refuseCallsInMainProcess } from './main-process.js'
import { recordedIn, traitsIn } from './planned-tests.js'
import { firstLineOf } from './test-counts.js'
import { unmatchedSelection } from './unmatched.js'

interface Collection {
  configuration: Configuration
  modules: TestModule[]
  /** Their roots need not lie under the workspace's. */
  projects: TestProject[]
  usesGlobalSetup: boolean
  /** What could not be collected. */
  errors: string[]
  /** Where a health check may have failed, and left tests out. */
  inDoubt: string[]
}

const fileOf = ({ moduleId }: TestModule, root: string): string => pathFrom(root, moduleId)

const lackOf = (module: TestModule) => object(module.meta())[MAY_LACK_TESTS] as Lack | undefined

/** Imports the test files and gives `read` what they declare. No test runs, and every model call is refused. */
async function collect<T>(args: string[], read: (collection: Collection) => T): Promise<T> {
  const { outside } = refuseCallsInMainProcess()
  const { filter, options } = parseCLI(['vitest', 'list', ...args])
  if (options.shard) throw new InputError('plan counts the whole suite; leave out --shard')
  const vitest = await createVitest('test', { ...options, watch: false }, {}, { stdout: process.stderr })
  try {
    const configuration = new Configuration(vitest)
    setReporters(vitest, [])
    // A browser has no capture, so a model call at import time could not be refused there.
    const inBrowser = injectRunner(vitest, configuration)
    vitest.projects = vitest.projects.filter(({ config }) => !config.browser.enabled)
    const usesGlobalSetup = hasGlobalSetup(vitest)
    provideSettings(vitest, configuration, { mode: 'plan', hasGlobalSetup: usesGlobalSetup })
    const { testModules: modules, unhandledErrors } = await vitest.collect(filter, { staticParse: false })
    const errors = [
      ...inBrowser.map((name) => `the browser project ${name}`),
      ...unhandledErrors.map(firstLineOf),
      ...modules.flatMap((module) =>
        [module, ...module.children.allSuites()]
          .flatMap((suite) => suite.errors())
          .map(({ message }) => `${fileOf(module, configuration.root)}: ${message.split('\n', 1)[0]}`),
      ),
    ]
    const projects = [...vitest.projects, vitest.getRootProject()]
    const lacking = modules.filter((module) => lackOf(module) === true && module.errors().length === 0)
    const inDoubt = [...new Set(lacking.map((module) => fileOf(module, configuration.root)))].sort(compareText)
    if (outside.stop) inDoubt.unshift(GLOBAL_SETUP)
    return read({ configuration, modules, projects, usesGlobalSetup, errors, inDoubt })
  } finally {
    await vitest.close()
  }
}

/** The tests that a run would execute. */
export function collectSuite(args: string[]): Promise<PlannedSuite & Pick<Configuration, 'root' | 'outputFile'>> {
  return collect(args, ({ configuration, modules, usesGlobalSetup, errors, inDoubt }) => {
    const { root, outputFile, options } = configuration
    const unmatched = unmatchedSelection(modules, options)
    if (unmatched) throw new InputError(unmatched)
    const tests = modules
      .flatMap((module) => plannedTests(module, fileOf(module, root), configuration))
      .sort((a, b) => compareText(a.id, b.id))
    // A file whose tests are all left out runs no hook, but is still imported.
    const mayCall = (module: TestModule) =>
      lackOf(module) === true || [...module.children.allTests('pending')].length > 0
    const files = [...new Set(modules.filter(mayCall).map((module) => fileOf(module, root)))]
    if (usesGlobalSetup) files.push(GLOBAL_SETUP)
    return {
      root,
      outputFile,
      prices: configuration.prices(),
      runBudget: options.runBudget ?? {},
      rateLimit: options.rateLimit ?? {},
      mode: options.mode ?? 'live',
      agent: options.agent ?? null,
      traits: traitsIn(modules, root),
      isRecorded: recordedIn(modules, root),
      files,
      errors,
      inDoubt,
      skipping: modules.filter(lackOf).map((module) => skipsOf(module, fileOf(module, root))),
      tests,
    }
  })
}

/** Every test, skipped ones too, of each file that loaded. */
export function declaredTests(args: string[]) {
  return collect(args, ({ configuration, modules, projects, errors }) => {
    const { root, options } = configuration
    const tests = new Map<string, DeclaredTest[]>()
    for (const module of modules.filter((each) => each.errors().length === 0)) {
      const declared = [...module.children.allTests()].map((test) =>
        declaredTest(testTaskOf(test), test.result().state === 'skipped'),
      )
      const path = resolve(module.moduleId)
      tests.set(path, [...(tests.get(path) ?? []), ...declared])
    }
    if (options.cases) errors.push('the option cases selects only some cases')
    const projectOf = (file: string) => {
      const project =
        modules.find(({ moduleId }) => resolve(moduleId) === file)?.project ??
        projects.find(({ config }) => !pathFrom(config.root, file).startsWith('..')) ??
        (projects[0] as TestProject)
      return { settings: configuration.settingsFor(project), projectRoot: project.config.root }
    }
    return { root, folders: [...new Set(projects.map(({ config }) => config.root))], tests, errors, projectOf }
  })
}

function skipsOf(module: TestModule, file: string): PlannedSuite['skipping'][number] {
  const idsOf = (state: 'skipped' | 'pending') =>
    [...module.children.allTests(state)]
      .map(testTaskOf)
      .map((task) => testId(module.project.name, file, nameOf(task), occurrenceOf(task)))
  return { file, namesKey: lackOf(module) === 'names a key', skipped: idsOf('skipped'), others: idsOf('pending') }
}

function plannedTests(module: TestModule, file: string, configuration: Configuration): PlannedTest[] {
  const settings = configuration.settingsFor(module.project)
  const running = [...module.children.allTests()].filter((test) => test.result().state !== 'skipped')
  return running.map(testTaskOf).map((task) => {
    const { budgets, repeat = settings.repeat, sides = null, cases, concurrency, stopEarly } = declaredOptions(task)
    const rounds = (task.repeats ?? 0) + 1
    // On a plain test, Vitest's own `repeats` takes the place of ours.
    const ownRepeat = !sides && task.repeats ? 1 : repeat
    return {
      id: testId(module.project.name, file, nameOf(task), occurrenceOf(task)),
      sides,
      cases,
      concurrency,
      stopEarly,
      repetitions: ownRepeat * rounds,
      attempts: 1 + ((typeof task.retry === 'object' ? task.retry.count : task.retry) ?? 0),
      budgets: mergeBudgets(settings.budgets, budgets),
    }
  })
}
