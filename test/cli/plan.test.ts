import { describe, expect, test } from 'vitest'
import { call, execution, rawTest, saved } from '../support/evidence.js'
import { exampleProject } from '../support/example.js'
import { config, project, projectOf, shared, succeeded, suite, suiteFolder } from '../support/project.js'
import { vendor } from '../support/vendor.js'

const plan = async (app, ...args) => JSON.parse(succeeded(await app.cli('plan', '--json', ...args)).stdout)

describe.for([[[]], [['--repeat', '2']]])('plan %j of the example suite', ([flags]) => {
  const planned = shared(async () => {
    const app = exampleProject()
    const before = await plan(app, ...flags)
    const evidence = JSON.parse(succeeded(await app.cli('run', '--json', '--workers', '1', ...flags)).stdout)
    return { before, evidence, after: await plan(app, ...flags) }
  })

  test('counts the executions that then run', async () => {
    const { before, evidence } = await planned()
    const executions = evidence.tests.flatMap(({ executions }) => executions).length
    expect(before).toMatchObject({ executions, upper_bound: true })
  })

  test('has no forecast before the first run', async () => {
    expect((await planned()).before.forecast).toBeNull()
  })

  test('forecasts what the run cost', async () => {
    const { after, evidence } = await planned()
    expect(after.forecast).toMatchObject({
      cost_usd: expect.closeTo(evidence.totals.estimated_cost_usd, 8),
      cost_status: 'complete',
    })
  })
})

describe('plan of a suite that calls in its global setup, at import and in tests', () => {
  async function callingProject(files = {}) {
    const server = await vendor()
    const app = project(
      { ...suiteFolder('plan/calls-everywhere'), 'vitest.config.js': config({ globalSetup: 'setup.js' }), ...files },
      server.env,
    )
    return { app, server }
  }

  const withTenTurns = shared(async () => {
    const { app, server } = await callingProject()
    return { app, server, planned: await plan(app, '--max-turns', '10') }
  })

  test('runs no test and makes no call', async () => {
    const { app, server } = await withTenTurns()
    expect([server.requests, app.evidence()]).toEqual([[], undefined])
  })

  test('gives the worst case and the ceiling', async () => {
    expect((await withTenTurns()).planned).toMatchObject({
      executions: 7,
      worst_case_executions: 9,
      ceiling: { calls: 36, tokens: null },
    })
  })

  test.for([
    ['audio_output = 80', 80],
    ['regional = 1.1, tiers = { flex = 0.5, priority = 2 }', 22],
    ['tiers = { priority = { input = 3, output = 30 } }', 30],
  ])('the ceiling in dollars takes the highest rate of an entry with %s', async ([more, rate]) => {
    const { app } = await callingProject({ 'pricing.toml': `[models]\nm = { input = 1, output = 10, ${more} }` })
    const { tokens, cost_usd } = (await plan(app, '--max-tokens', '1000000')).ceiling
    expect((cost_usd / tokens) * 1e6).toBeCloseTo(rate)
  })

  test('names what has no history', async () => {
    const { app } = await callingProject()
    succeeded(await app.run(['-t', 'known']))
    expect((await plan(app)).without_history).toEqual(['a.test.js > sides'])
  })

  test("forecasts the global setup's calls too", async () => {
    const { app } = await callingProject()
    const { evidence } = succeeded(await app.run())
    expect((await plan(app)).forecast.cost_usd).toBeCloseTo(evidence.totals.estimated_cost_usd, 8)
  })

  test('counts only what a filter selects', async () => {
    const { app } = await callingProject()
    expect((await plan(app, '-t', 'sides')).executions).toBe(6)
  })

  test('names the global setup and the file, whose refused calls may have been health checks', async () => {
    expect((await withTenTurns()).planned.may_lack_tests).toEqual(['(global setup)', 'a.test.js'])
  })

  test('fails for a file that cannot be collected, and names it', async () => {
    const { app } = await callingProject({ 'b.test.js': suite('plan/call-at-import.js') })
    expect(await app.cli('plan')).toMatchObject({ code: 1, stdout: expect.stringContaining('Not counted: b.test.js') })
  })
})

describe('plan of a suite with a unit test', () => {
  const plans = shared(async () => {
    const { env } = await vendor(() => ({ text: 'right' }))
    const app = projectOf('compare/entangled/flat.js', env)
    app.write({
      'pricing.toml':
        '[models]\nlarge = { input = 5, output = 5, cache_read = 5 }\nsmall = { input = 1, output = 1, cache_read = 1 }',
    })
    const { evidence } = succeeded(await app.run())
    const before = {
      plain: await plan(app),
      swap: await plan(app, '--swap', 'large=small'),
      env: await plan(app, '--env', 'A=1,2'),
    }
    env.MISTRAL_API_KEY = 'dummy'
    before.withKey = await plan(app)
    delete env.MISTRAL_API_KEY
    app.write({ 'a.test.js': app.read('a.test.js').replace("'adds'", "'is new'") })
    return { evidence, ...before, renamed: await plan(app) }
  })

  test('is partial where a key is set that the run lacked', async () => {
    expect((await plans()).withKey.forecast.cost_status).toBe('partial')
  })

  test('is complete once a run has shown that it uses no model', async () => {
    const { evidence, plain, swap } = await plans()
    const forecast = { cost_status: 'complete', cost_usd: evidence.totals.estimated_cost_usd }
    expect(plain).toMatchObject({ forecast, without_history: [] })
    expect(swap.without_history).toEqual([])
  })

  test.for([
    ['renamed', 'a.test.js > is new'],
    ['env', 'a.test.js > adds'],
  ])('is partial where the test may call after all: %s', async ([name, id]) => {
    expect((await plans())[name]).toMatchObject({ forecast: { cost_status: 'partial' }, without_history: [id] })
  })
})

describe('plan of a suite with a health check at import', () => {
  async function afterOneRun(env) {
    const files = { 'key-check.js': suite('plan/key-check.js') }
    const app = projectOf('plan/health-check.js', { ...(await vendor()).env, ...env }, files)
    succeeded(await app.run())
    return app
  }

  test.for([
    { CHECK: 'call' },
    { CHECK: 'call', UNDECLARED: 'yes' },
    { CHECK: 'child' },
    { CHECK: 'key', OPENAI_API_KEY: 'sk-dummy' },
    { CHECK: 'key, in another file', ANTHROPIC_API_KEY: 'sk-dummy' },
  ])('says that it is incomplete: %j', async (env) => {
    const app = await afterOneRun(env)
    expect(app.evidence().tests).toHaveLength(2)
    const { stdout } = succeeded(await app.cli('plan'))
    expect(stdout).toContain('plan: 1 execution\n')
    expect(stdout).toMatch(/forecast: .*partial.*may be incomplete.*health\s+check\s+in\s+a\.test\.js/s)
  })

  test('has no such doubt of a test that is skipped without a check, and gives an upper bound', async () => {
    const app = await afterOneRun({ CHECK: 'none', ANTHROPIC_API_KEY: 'sk-dummy' })
    expect(await plan(app)).toMatchObject({ may_lack_tests: [], forecast: { cost_status: 'complete' } })
    expect((await app.cli('plan')).stdout).toContain('at most 1 execution')
  })

  test('nor in a file that names the key, once a run has shown that it skips the same', async () => {
    const env = { ...(await vendor()).env, CHECK: 'none', OPENAI_API_KEY: 'sk-dummy' }
    const app = projectOf('plan/health-check.js', env)
    expect(await plan(app)).toMatchObject({ may_lack_tests: ['a.test.js'], upper_bound: false })
    succeeded(await app.run())
    expect(await plan(app)).toMatchObject({ may_lack_tests: [], forecast: { cost_status: 'complete' } })
  })

  test('nor of one that a filter leaves out', async () => {
    const app = projectOf('compare/agents.js', { OPENAI_API_KEY: 'sk-dummy' })
    expect(await plan(app, '-t', 'refund')).toMatchObject({ executions: 1, may_lack_tests: [] })
  })
})

describe('the forecast of one test', () => {
  const run = (id, ...executions) => ({
    [`.quickstarted/runs/${id}.json`]: saved([{ ...rawTest('answers', executions), id: 'a.test.js > answers' }], {
      id,
    }),
  })
  const forecastOf = async (files, ...flags) => {
    const app = project({
      ...files,
      'pricing.toml': '[models]\nm = { input = 1, output = 10 }',
      'a.test.js': suite('plan/one-test.js'),
    })
    return JSON.parse((await app.cli('plan', '--json', ...flags)).stdout).forecast
  }
  const live = run('1', execution([call(1e6)]))
  const mocked = run('2', execution([call(1e6, 0, { origin: 'mock' })]))

  test.for([
    [0, 1],
    [1, 2],
    [5, 3],
  ])('under --retry=%i has the retries that it needed and may make', async ([retry, cost_usd]) => {
    const attempts = [1, 2, 3].map((attempt) =>
      execution([call(1e6)], { attempt, classification: attempt < 3 ? 'failed' : 'passed' }),
    )
    expect(await forecastOf(run('1', ...attempts), `--retry=${retry}`)).toMatchObject({ cost_usd })
  })

  test('rests on no run that only had mocks', async () => {
    expect(await forecastOf({ ...live, ...mocked })).toMatchObject({ cost_usd: 1, cost_status: 'complete' })
    expect(await forecastOf(mocked)).toBeNull()
  })

  test.for([
    { classification: 'failed', failure: { kind: 'error', name: 'Error', location: null } },
    { classification: 'budget_exhausted', exhausted_budget: 'max_turns' },
  ])(
    'is partial after a run that was cut short, and does not go back to an older one: $classification',
    async (ending) => {
      const cutShort = (tokens) => run('2', execution([call(tokens)], ending))
      const besideWhole = (tokens) =>
        run('2', execution([call(2e6)]), execution([call(tokens)], { ...ending, repetition: 2 }))
      expect(await forecastOf({ ...live, ...cutShort(1e5) })).toMatchObject({
        cost_usd: 0.1,
        cost_status: 'partial',
        from_cut_short: 1,
      })
      expect(await forecastOf({ ...live, ...besideWhole(1e5) })).toMatchObject({
        cost_usd: 2,
        cost_status: 'complete',
        from_cut_short: 0,
      })
      expect(await forecastOf({ ...live, ...besideWhole(4e6) })).toMatchObject({ cost_usd: 3, cost_status: 'partial' })
    },
  )

  test('says why it is partial after a crash before the first call', async () => {
    const crashed = execution([], {
      classification: 'failed',
      failure: { kind: 'error', name: 'Error', location: null },
    })
    const app = project({ ...run('2', crashed), 'a.test.js': suite('plan/one-test.js') })
    expect((await app.cli('plan')).stdout).toContain('It may be too low for 1 execution: what was measured had crashed')
  })

  test('is partial beside a file that cannot be collected', async () => {
    const broken = { 'b.test.js': suite('plan/call-at-import.js') }
    expect(await forecastOf({ ...live, ...broken })).toMatchObject({ cost_usd: 1, cost_status: 'partial' })
  })
})
