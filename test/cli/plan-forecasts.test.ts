import { describe, expect, test } from 'vitest'
import { hash } from '../../src/basics/hash.js'
import { config, projectOf, shared, succeeded, suite } from '../support/project.js'
import { vendor } from '../support/vendor.js'

/** Another seed also prints each forecast as a share of its bill. */
const { SEED = '' } = process.env
const RATES = { large: [10, 40], medium: [2, 8], small: [0.25, 1] }
const PRICES = Object.entries(RATES)
  .map(([model, [input, output]]) => `[models.${model}]\ninput = ${input}\noutput = ${output}\ncache_read = 0\n`)
  .join('')

/** A project on a vendor whose answers are anywhere from 100 to 300 tokens long. */
async function varying(name, files = {}) {
  const timesAsked = new Map()
  const server = await vendor(({ body }) => {
    // The length depends on no order of arrival, so that every run of this test sees the same answers.
    const request = JSON.stringify(body)
    timesAsked.set(request, (timesAsked.get(request) ?? 0) + 1)
    const output = 100 + (hash(`${SEED} ${timesAsked.get(request)} ${request}`) % 200)
    const input = Math.ceil(JSON.stringify(body.messages).length / 4)
    return { tokens: { input, output, cache_read: 0, cache_write: 0 } }
  })
  const env = { ...server.env, OPENAI_API_KEY: 'the-users-key' }
  const app = projectOf(`plan/${name}`, env, { 'pricing.toml': PRICES, ...files })
  const plan = async (...args) => JSON.parse(succeeded(await app.cli('plan', '--json', ...args)).stdout)
  const printed = async (...args) => succeeded(await app.cli('plan', ...args)).stdout
  async function billOf(action) {
    const before = server.bill.length
    await action()
    const costs = server.bill
      .slice(before)
      .map(({ model, tokens }) => tokens.input * RATES[model][0] + tokens.output * RATES[model][1])
    return costs.reduce((sum, cost) => sum + cost / 1e6, 0)
  }
  const run = (...args) => billOf(async () => succeeded(await app.cli(...args)))
  return { app, server, env, plan, printed, run, billOf }
}

function expectNear({ forecast }, bill) {
  if (SEED) console.log(expect.getState().currentTestName, forecast.cost_usd / bill)
  expect(Math.abs(forecast.cost_usd / bill - 1), `${forecast.cost_usd} for ${bill}`).toBeLessThan(0.1)
}

test('--agent uses that agent’s own runs, or says that it has none', async () => {
  const { plan, printed, run } = await varying('plain.js')
  const asAgent = (name) => ['--agent', name, '-t', 'question [1-5]$']
  await run('run', ...asAgent('deep'))
  await run('run', ...asAgent('quick'))
  expectNear(await plan(...asAgent('deep')), await run('run', ...asAgent('deep')))
  expect(await printed('--agent', 'other')).toContain('no earlier run with the agent "other"')
  expect((await plan('--agent', 'deep,other')).without_history).toHaveLength(31)
})

describe('sides that are added to an ab test', () => {
  const added = shared(async () => {
    const { env, plan, printed, run } = await varying('grid.js')
    env.MODELS = 'medium,small'
    await run('run', '--mode', 'auto')
    const allRecorded = await plan('--mode', 'auto')
    env.MODELS = 'medium,small,large'
    const plans = { live: await plan(), auto: await plan('--mode', 'auto'), text: await printed('--mode', 'auto') }
    return { ...plans, allRecorded, autoBill: await run('run', '--mode', 'auto'), liveBill: await run('run') }
  })

  test('are forecast from the sides with the same prompt, at their own rates', async () => {
    const { live, liveBill } = await added()
    expectNear(live, liveBill)
    expect(live.forecast.borrowed).toMatchObject([
      {
        side: 'model=large, prompt=terse',
        from: ['model=medium, prompt=terse', 'model=small, prompt=terse'],
        models: ['large'],
      },
      { side: 'model=large, prompt=thorough', models: ['large'] },
    ])
  })

  test('are all that auto pays for', async () => {
    const { auto, autoBill, text } = await added()
    expectNear(auto, autoBill)
    expect(text).toMatch(/120 recorded, 60 new, about \$.*Only a run shows whether.*Never run/s)
  })

  test('cost nothing in auto before they are added', async () => {
    expect((await added()).allRecorded).toMatchObject({
      recordings: { recorded: 120, new: 0 },
      forecast: { cost_usd: 0 },
    })
  })
})

describe('the flags of compare', () => {
  test('forecast a swap from a plain run, and then from the comparison', async () => {
    const { plan, run } = await varying('plain.js')
    await run('run')
    const flags = ['--swap', 'large=medium,small', '--repeat', '2']
    const before = await plan(...flags)
    const bill = await run('compare', ...flags)
    expectNear(before, bill)
    expect(before.forecast.borrowed.map(({ models }) => models)).toEqual([['medium'], ['small']])
    expect((await plan(...flags)).forecast).toMatchObject({ cost_usd: expect.closeTo(bill, 8), borrowed: [] })
  })

  test('take nothing from sides of the same names that changed something else, and serve a plain run', async () => {
    const { plan, run } = await varying('plain.js')
    const some = ['-t', 'question [1-3]$']
    const bill = await run('compare', '--swap', 'large=small', ...some)
    await run('compare', '--env', 'STYLE=large,small', ...some)
    expect((await plan('--swap', 'large=small', ...some)).forecast.cost_usd).toBeCloseTo(bill, 8)
    expect((await plan(...some)).forecast).toMatchObject({ cost_status: 'complete', borrowed: [] })
  })

  test('forecast a variable from a plain run, whose one model is among its values', async () => {
    const { plan, run } = await varying('plain.js')
    await run('run')
    const flags = ['--env', 'MODEL=medium,large,small']
    const before = await plan(...flags)
    expectNear(before, await run('compare', ...flags))
    expect(before.forecast.borrowed.map(({ models }) => models)).toEqual([['medium'], [], ['small']])
  })

  test('find the model in a variable', async () => {
    const { plan, run } = await varying('plain.js')
    await run('compare', '--env', 'MODEL=small,medium')
    const flags = ['--env', 'MODEL=small,medium,large']
    expectNear(await plan(...flags), await run('compare', ...flags))
  })
})

describe('with no earlier run, --pilot 3', () => {
  const SUITES = {
    'an ab test': ['grid.js', [], 'run', 12],
    'a comparison': ['plain.js', ['--swap', 'large=medium'], 'compare', 6],
    'plain tests beside an ab test': ['grid.js', [], 'run', 15, { 'b.test.js': suite('plan/plain.js') }],
  }

  test.for(Object.keys(SUITES))('forecasts %s, with a range, and says what it spent', async (name) => {
    const [file, flags, command, executions, files] = SUITES[name]
    const { server, plan, run, billOf } = await varying(file, files)
    let planned: unknown
    const spent = await billOf(async () => {
      planned = await plan('--pilot', '3', ...flags)
    })
    const bill = await run(command, ...flags)
    expectNear(planned, bill)
    expect(planned.pilot).toEqual({ executions, cost_usd: expect.closeTo(spent, 8), cost_status: 'complete' })
    expect([planned.forecast.range_usd.low < bill, bill < planned.forecast.range_usd.high]).toEqual([true, true])
    expect(server.bill.filter(({ body }) => body.user && body.user !== 'the-users-key')).toEqual([])
  })
})

describe('a small file of long conversations beside a large one of questions', () => {
  const twoFiles = () => varying('plain.js', { 'b.test.js': suite('plan/conversations.js') })

  test('is in the pilot, or else the forecast is partial', async () => {
    const { plan, printed, run } = await twoFiles()
    expect(await printed('--pilot', '1')).toMatch(/\(partial\).*No test of b.test.js has run.* --pilot 2 runs/s)
    expectNear(await plan('--pilot', '5'), await run('run'))
  })

  test('adds no hook to the forecast if a filter leaves it out', async () => {
    const { env, plan, run } = await twoFiles()
    env.WITH_HOOK = '1'
    await run('run')
    expectNear(await plan('-t', 'question'), await run('run', '-t', 'question'))
  })
})

describe('the hook of a file that two projects share', () => {
  const inProjects = (a = {}, b = {}) => {
    const projects = Object.entries({ a, b }).map(([name, env]) => ({ test: { name, env } }))
    return varying('shared-hook.js', { 'vitest.config.js': config({ projects }) })
  }

  test.for([
    ['one, after a run of both', [], ['--project', 'a']],
    ['both, after a run of one', ['--project', 'a'], []],
    ['one, after a run of the other', ['--project', 'a'], ['--project', 'b']],
  ])('is scaled to a plan for %s, which is partial', async ([, past, planned]) => {
    const { plan, printed, run } = await inProjects({ ONLY_CHECKS: '1' }, { ONLY_CHECKS: '1' })
    await run('run', ...planned)
    await run('run', ...past)
    const forecast = await plan(...planned)
    expect(forecast.forecast).toMatchObject({ cost_status: 'partial', hooks_of_other_projects: ['a.test.js'] })
    expect(await printed(...planned)).toContain('The hooks of a.test.js may have last run in other projects')
    expectNear(forecast, await run('run', ...planned))
  })

  test.for([
    ['both', {}, []],
    ['both, if it is cheaper in one', { HOOK_MODEL: 'small' }, []],
    ['both, if it calls in one', { HOOK_MODEL: 'none' }, []],
    ['both, if it calls in one, whose test does not', { ONLY_CHECKS: '1' }, [], { HOOK_MODEL: 'none' }],
    ['one', {}, ['--project', 'b']],
  ])('is forecast in full from a run of %s', async ([, b, args, a]) => {
    const { plan, run } = await inProjects(a, b)
    const bill = await run('run', ...args)
    const planned = await plan(...args)
    expect(planned.forecast.cost_status).toBe('complete')
    expectNear(planned, bill)
  })

  test('is counted for each of them, before and after a comparison', async () => {
    const { plan, run } = await inProjects()
    const flags = ['--env', 'PROMPT=v1,v2']
    const plain = await run('run')
    const first = await plan(...flags)
    const bill = await run('compare', ...flags)
    const second = await plan(...flags)
    expect(second.forecast.cost_status).toBe('complete')
    for (const planned of [first, second]) expectNear(planned, bill)
    expectNear(await plan(), plain)
  })

  test('is counted for each of them after a merge of their jobs', async () => {
    const { app, plan, run } = await inProjects()
    let bill = 0
    for (const name of 'ab') bill += await run('run', '--project', name, `--outputFile.quickstarted=${name}.json`)
    succeeded(await app.cli('merge', 'a.json', 'b.json', '--output', 'both.json'))
    const planned = await plan('--evidence', 'both.json')
    expect(planned.forecast.cost_status).toBe('complete')
    expectNear(planned, bill)
  })
})

test('tests that failed an early assertion are forecast from the run in which they passed', async () => {
  const { app, env, plan, run } = await varying('conversations.js')
  const runAndFail = async () => {
    env.EXPECTED = 'something else'
    expect((await app.cli('run')).code).toBe(1)
    env.EXPECTED = 'answer'
  }
  await runAndFail()
  expect((await plan()).forecast).toMatchObject({ cost_status: 'partial', from_cut_short: 3 })
  const { forecast } = await plan('--swap', 'large=small', '--side', 'small')
  expect(forecast).toMatchObject({ cost_status: 'partial', from_cut_short: 3 })
  const bill = await run('run')
  await runAndFail()
  expect((await plan()).forecast).toMatchObject({ cost_status: 'complete', cost_usd: expect.closeTo(bill, 6) })
})

test('a failed run is not forecast from a pass on a cheaper model, and a failed pilot is partial', async () => {
  const { app, env, plan, run } = await varying('conversations.js')
  env.MODEL = 'small'
  await run('run')
  Object.assign(env, { MODEL: 'large', EXPECTED: 'something else' })
  expect((await app.cli('run')).code).toBe(1)
  for (const flags of [[], ['--pilot', '2']]) expect((await plan(...flags)).forecast.cost_status).toBe('partial')
})

test('a swap is priced as the one snapshot that has an entry, and else has no figure', async () => {
  const prices = PRICES.replace('models.medium', 'models.medium-2027-01-01')
  const { plan, printed, run } = await varying('plain.js', { 'pricing.toml': prices })
  const bill = await run('run')
  const { forecast } = await plan('--swap', 'large=medium')
  expect(forecast).toMatchObject({ cost_status: 'complete', borrowed: [{ cost_usd: expect.closeTo(bill / 5, 6) }] })
  expect(await printed('--swap', 'large=other')).toContain('prices import FILE other')
})

describe('with a prompt cache', () => {
  const INPUT_RATES = { 'claude-sonnet-4-5': 3, 'claude-opus-5': 5, 'claude-haiku-4-5': 1, 'gpt-5': 1, unheard: 1 }
  const rates = Object.entries(INPUT_RATES).map(
    ([model, input]) =>
      `[models.${model}]\ninput = ${input}\noutput = ${5 * input}\ncache_write = ${1.25 * input}\ncache_read = ${input / 10}\n`,
  )

  /** The system prompt has 3,000 tokens, too few for Haiku's cache. An entry can be read once its call is answered or, with `COLD`, after that many calls. */
  async function caching(settings = {}) {
    const readyAt = new Map()
    const sent = []
    const server = await vendor(({ model, body, path }) => {
      const key = model + body.system[0].text
      const earlier = sent.filter((each) => each === key).length
      sent.push(key)
      const isWarm = settings.COLD ? earlier >= Number(settings.COLD) : readyAt.get(key) <= Date.now()
      if (!readyAt.has(key)) readyAt.set(key, Date.now() + (path.includes('slow') ? 290 : 0))
      const counter = model.includes('haiku') ? 'input' : isWarm ? 'cache_read' : 'cache_write'
      const tokens = { input: 10, output: 20, cache_read: 0, cache_write: 0 }
      return { tokens: { ...tokens, [counter]: tokens[counter] + 3000 } }
    })
    const env = { ...server.env, ...settings }
    const app = projectOf('plan/cached.js', env, { 'pricing.toml': rates.join('') })
    const plan = async (...args) => JSON.parse(succeeded(await app.cli('plan', '--json', ...args)).stdout)
    async function run(...args) {
      readyAt.clear()
      sent.length = 0
      succeeded(await app.cli('run', ...args))
      return app.evidence().totals.estimated_cost_usd
    }
    return { env, plan, run }
  }

  test.for(['claude-haiku-4-5', 'claude-opus-5'])('%s borrows only the reads that it can have', async (model) => {
    const { env, plan, run } = await caching()
    await run()
    env.MODELS = `claude-sonnet-4-5,${model}`
    const planned = await plan('--side', model)
    expectNear(planned, await run('--side', model))
    expect(planned.forecast.cost_status).toBe('complete')
  })

  test('a server that caches less than any rule allows is taken at its word', async () => {
    const server = await vendor(() => ({ tokens: { input: 10, output: 20, cache_read: 300, cache_write: 0 } }))
    const { env, plan, run } = await caching(server.env)
    await run()
    env.MODELS = 'claude-sonnet-4-5,unheard'
    const planned = await plan('--side', 'unheard')
    expectNear(planned, await run('--side', 'unheard'))
    expect(planned.forecast.cost_status).toBe('complete')
  })

  test.for([
    ['gpt-5', 'claude-sonnet-4-5'],
    ['claude-sonnet-4-5', 'unheard'],
    ['claude-haiku-4-5', 'claude-sonnet-4-5'],
  ])('%s does not show what %s caches, so that is partial, and priced uncached', async ([lender, model]) => {
    const { env, plan, run } = await caching({ MODELS: lender })
    await run()
    env.MODELS = `${lender},${model}`
    expect((await plan('--side', model)).forecast).toMatchObject({
      cost_status: 'partial',
      cost_usd: expect.closeTo((40 * (3010 + 5 * 20) * INPUT_RATES[model]) / 1e6, 8),
    })
  })

  test.for([
    ['rules that all cases share', {}],
    ['a document for each case', { DOCUMENTS: '1' }],
    ['so few cases that all start cold', { CASES: '8' }],
  ])('a pilot of concurrent executions forecasts %s', async ([, settings]) => {
    const { plan, run } = await caching({ LANES: '8', ...settings })
    expectNear(await plan('--pilot', '3'), await run())
  })

  test.for([
    ['pay for no more cold starts', { CASES: '16' }],
    // Lanes drift apart, so the clock would make a different number of them cold in each run.
    ['pay for their documents', { CASES: '4', REPEAT: '12', DOCUMENTS: '1', COLD: '8' }],
  ])('more cases %s', async ([, settings]) => {
    const { env, plan, run } = await caching({ LANES: '8', ...settings })
    const bill = await run()
    expect((await plan()).forecast.cost_usd).toBeCloseTo(bill, 8)
    env.CASES = String(3 * env.CASES)
    const [{ forecast }, larger] = [await plan(), await run()]
    expect(forecast.cost_usd).toBeGreaterThan(0.9 * larger)
    expect(forecast.cost_usd).toBeLessThan((env.DOCUMENTS ? 1.5 : 1.1) * larger)
  })

  test('one cold execution does not show what its repetitions read, so the forecast has a range or is partial', async () => {
    const { env, plan, run } = await caching({ CASES: '1' })
    const once = await run()
    env.CASES = '20'
    expect((await plan()).forecast).toMatchObject({ cost_status: 'partial', range_usd: null })
    Object.assign(env, { CASES: '1', REPEAT: '20' })
    expect((await plan()).forecast.range_usd).toEqual({
      low: expect.closeTo(await run(), 6),
      high: expect.closeTo(20 * once, 6),
    })
  })
})
