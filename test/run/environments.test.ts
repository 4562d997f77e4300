import { describe, expect, test } from 'vitest'
import { version } from 'vitest/node'
import {
  config,
  named,
  project,
  projectOf,
  shared,
  succeeded,
  suite,
  suiteFolder,
  summed,
  until,
} from '../support/project.js'
import { runSuite } from '../support/run-suite.js'
import { vendor } from '../support/vendor.js'

const THREE_CALLS = suite('environments/three-calls.js')
const FILES = { 'a.test.js': THREE_CALLS, 'b.test.js': THREE_CALLS, 'c.test.js': THREE_CALLS }
const PLUGIN_ALONE = suite('general/plugin.config.js')

function expectAllCalls({ evidence }, { bill }, copies = 1) {
  expect(evidence.tests.map(({ totals }) => totals.calls)).toEqual(Array(9 * copies).fill(1))
  expect(summed([evidence.totals])).toEqual(summed(bill))
  expect(evidence.run).toMatchObject({ status: 'finished', filtered: false, tests_run: 12 * copies })
}

test.for([
  { pool: 'forks' },
  { pool: 'threads' },
  { pool: 'vmThreads', maxWorkers: 1 },
  { pool: 'vmForks', maxWorkers: 1 },
  { isolate: false, maxWorkers: 1 },
  { isolate: false, maxWorkers: 1, pool: 'threads' },
  { environment: 'jsdom' },
  { environment: 'jsdom', pool: 'vmThreads' },
  {
    environment: 'happy-dom',
    environmentOptions: { happyDOM: { settings: { fetch: { disableSameOriginPolicy: true } } } },
  },
  { sequence: { concurrent: true } },
  { globals: true, mockReset: true, restoreMocks: true, unstubGlobals: true },
])('every call is captured with %j', async (settings) => {
  const server = await vendor()
  const app = project({ ...FILES, 'vitest.config.js': config(settings) }, server.env)
  expectAllCalls(succeeded(await app.run()), server)
})

test.for([
  ['the plugin alone', PLUGIN_ALONE, []],
  ['the plugin and the reporter', PLUGIN_ALONE, ['--reporter=quickstarted']],
  [
    'the reporter in the config and by flag',
    config({ reporters: [['quickstarted', { agent: 'x' }]] }),
    ['--reporter=quickstarted'],
  ],
  ['the plugin beside another reporter', config({ reporters: ['dot'] }, {}), []],
])('%s counts and prints once', async ([, source, args]) => {
  const server = await vendor()
  const run = succeeded(await project({ ...FILES, 'vitest.config.js': source }, server.env).vitest(args))
  expectAllCalls(run, server)
  expect(run.stdout.match(/ tokens: /g)).toHaveLength(1)
  expect(run.stdout).toContain('12 passed')
})

test('beside the JSON reporter, standard output stays JSON', async () => {
  const server = await vendor()
  const app = project({ ...FILES, 'vitest.config.js': PLUGIN_ALONE }, server.env)
  const run = succeeded(await app.vitest(['--reporter=json']))
  // Vitest 5 writes this report to a file.
  const report = version.startsWith('4.') ? run.stdout : app.read('.vitest/json/output.json')
  expect(JSON.parse(report).numPassedTests).toBe(12)
  expect(run.output).toContain('tokens: ')
})

test.for([
  ['the reporter', undefined, false, ['--reporter=quickstarted']],
  ['a root plugin that projects extend', {}, true, []],
  ['a root plugin that no project extends', {}, false, []],
])('projects are covered by %s', async ([, plugin, inherits, args]) => {
  const server = await vendor()
  const projects = [
    { extends: inherits, test: { name: 'one' } },
    { extends: inherits, test: { name: 'two', pool: 'threads' } },
  ]
  const app = project({ ...FILES, 'vitest.config.js': config({ projects }, plugin) }, server.env)
  const run = succeeded(await app.vitest(args))
  expectAllCalls(run, server, 2)
  expect(new Set(run.evidence.tests.map(({ id }) => id)).size).toBe(18)
})

describe('with a runner and a setup file of the user’s own', () => {
  const run = shared(async () => {
    const server = await vendor()
    const files = {
      ...suiteFolder('environments/own-runner'),
      'vitest.config.js': config({ runner: './runner.js', setupFiles: './setup.js' }),
    }
    return { ...(await project(files, server.env).run()), server }
  })

  test('the runner keeps working', async () => {
    succeeded(await run())
  })

  test('the calls of a test’s hooks, aroundEach included, count for that test', async () => {
    expect((await run()).evidence.tests.map(({ totals }) => totals.calls)).toEqual([6, 6])
  })

  test('the calls of the setup file, the import and the file’s hooks count outside tests', async () => {
    expect((await run()).evidence.outside_tests).toMatchObject([{ file: 'a.test.js', totals: { calls: 4 } }])
  })

  test('the totals equal the bill', async () => {
    const { evidence, server } = await run()
    expect(summed([evidence.totals])).toEqual(summed(server.bill))
  })
})

describe('fake timers', () => {
  const run = shared(() => runSuite('environments/fake-timers.js'))
  const executionOf = async (name) => named((await run()).evidence, name).executions[0]

  test('do not stop capture', async () => {
    expect(await executionOf('timed')).toMatchObject({ classification: 'passed', totals: { tokens: { input: 101 } } })
  })

  test('do not change durations', async () => {
    expect((await executionOf('timed')).duration_ms).toSatisfy((ms) => ms > 250 && ms < 1e6)
  })

  test('do not stop max_seconds', async () => {
    expect((await executionOf('stopped')).exhausted_budget).toBe('max_seconds')
  })
})

describe('in watch mode', () => {
  const CHEAPER = '[models]\n"gpt-5" = { input = 1, output = 1 }'
  const watch = shared(async () => {
    const server = await vendor(() => ({ tokens: { input: 1000, output: 0, cache_read: 0, cache_write: 0 } }))
    const files = { 'prompt.json': '"first"', 'b.test.js': suite('general/one-call.js') }
    const app = projectOf('environments/watched-prompt.js', server.env, files)
    const watcher = app.start(['--watch', '--reporter=quickstarted'], { QUICKSTARTED_MAX_RUN_TOKENS: '4000' })
    const waits = () => watcher.output.match(/aiting for file changes|atching for file changes/g)?.length ?? 0
    const runAfter = async (changes) => {
      const before = waits()
      app.write(changes)
      await until(() => waits() > before)
      return { evidence: app.evidence(), billed: server.bill.length, output: watcher.output }
    }
    const first = await runAfter({})
    const repriced = await runAfter({ 'pricing.toml': CHEAPER, 'prompt.json': '"repriced"' })
    const broken = await runAfter({ 'pricing.toml': '[models', 'prompt.json': '"broken"' })
    await runAfter({ 'pricing.toml': CHEAPER, 'prompt.json': '"mended"' })
    const capped = await runAfter({ 'prompt.json': '"capped"' })
    const kept = app.keptRuns()
    watcher.child.kill()
    await watcher.done
    return { first, repriced, broken, capped, kept }
  })

  test('the first run covers every file', async () => {
    expect((await watch()).first.evidence).toMatchObject({
      run: { filtered: false },
      totals: { calls: 2, estimated_cost_usd: 0.0025 },
    })
  })

  test('a rerun has its own evidence and fresh prices', async () => {
    expect((await watch()).repriced.evidence).toMatchObject({
      run: { filtered: true },
      totals: { calls: 1, estimated_cost_usd: 0.001 },
    })
  })

  test('a broken price file stops a rerun before it spends', async () => {
    expect((await watch()).broken).toMatchObject({ billed: 3, output: expect.stringContaining('No test was run') })
  })

  test('the run cap spans all runs', async () => {
    expect((await watch()).capped).toMatchObject({ billed: 4, evidence: { run: { status: 'interrupted' } } })
  })

  test('each run that made a call is kept', async () => {
    expect((await watch()).kept).toHaveLength(3)
  })
})

test('without isolation, no call outside a test is booked to an earlier one', async () => {
  const files = { 'b.test.js': suite('environments/calls-between-tests.js') }
  const args = ['--no-isolate', '--maxWorkers=1']
  const { evidence } = succeeded(await runSuite('environments/calls-between-tests.js', { files, args }))
  const calls = (all) => all.map(({ totals }) => totals.calls)
  expect(calls(evidence.tests)).toEqual([1, 1, 1, 1])
  expect(calls(evidence.outside_tests)).toEqual([4, 4])
})

describe('with mocked modules and a file that is all skipped', () => {
  const files = {
    'vitest.config.js': config({ server: { deps: { inline: true } } }, {}),
    'b.test.js': suite('environments/all-skipped.js'),
  }
  const app = async () => projectOf('environments/mocked-modules.js', (await vendor()).env, files)

  test('vitest list is not disturbed', async () => {
    expect(succeeded(await (await app()).start(['list']).done).stdout.trim()).toBe('a.test.js > a')
  })

  test('vitest bench is not disturbed', async () => {
    succeeded(await (await app()).start(['bench', '--run', '--passWithNoTests']).done)
  })

  test('a run finishes, with its call counted', async () => {
    const { evidence } = succeeded(await (await app()).vitest())
    expect(evidence).toMatchObject({ run: { status: 'finished', tests_run: 1 }, totals: { calls: 1 } })
  })
})
