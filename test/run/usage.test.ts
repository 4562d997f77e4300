import { readdirSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import {
  allRecords,
  config,
  lineOf,
  named,
  project,
  projectOf,
  shared,
  succeeded,
  suite,
  summed,
} from '../support/project.js'
import { runSuite } from '../support/run-suite.js'
import { vendor } from '../support/vendor.js'

describe('the worked example', () => {
  const run = shared(async () => {
    const app = projectOf('usage/worked-example.js')
    const paid = succeeded(await app.run())
    const kept = app.keptRuns()
    const journals = readdirSync(app.path('.quickstarted/journal'))
    const free = succeeded(await app.run(['-t', 'free', '--outputFile.quickstarted=out/usage.json']))
    return { app, paid, kept, journals, free }
  })

  test('is printed to the digit', async () => {
    expect((await run()).paid.stdout).toContain(
      '  tokens: 24 in / 4616 out, cache 16812 written / 104148 read\n  estimated cost: $0.2727\n',
    )
  })

  test('is printed without colour under NO_COLOR', async () => {
    expect((await run()).paid.stdout).not.toContain('\x1b')
  })

  test('is saved to the digit', async () => {
    expect((await run()).paid.evidence).toMatchObject({
      schema_version: 1,
      run: { status: 'finished', stop_reason: null, filtered: false, mode: 'live', agent: null, tests_run: 2 },
      pricing: { source: 'pricing.toml', rates: { 'claude-opus-5': { input: 5 } } },
      totals: { calls: 1, estimated_cost_usd: 0.272669, cost_status: 'complete' },
      tests: [{ name: 'paid', file: 'a.test.js', outcome: 'passed', pass_rate: 1 }],
    })
  })

  test('is kept among the runs', async () => {
    const { kept, paid } = await run()
    expect(kept).toEqual([paid.evidence])
  })

  test('is hidden from Git', async () => {
    expect((await run()).app.read('.quickstarted/.gitignore')).toBe('*\n')
  })

  test('leaves no journal behind', async () => {
    expect((await run()).journals).toEqual([])
  })

  describe('followed by a run without calls', () => {
    test('which says that it captured none', async () => {
      expect((await run()).free.stdout).toContain('no model call was captured')
    })

    test('which writes its evidence where it is told to', async () => {
      expect((await run()).app.evidence('out/usage.json')).toMatchObject({ tests: [], run: { filtered: true } })
    })

    test('which is not kept, and destroys no earlier run', async () => {
      const { app, paid, free } = await run()
      expect([free.evidence, ...app.keptRuns()]).toEqual([paid.evidence, paid.evidence])
    })
  })
})

describe('children', () => {
  const run = shared(async () =>
    succeeded(await runSuite('usage/nested-children.js', { env: { QUICKSTARTED_AGENT: 'tester' } })),
  )

  test('nest, and stay inspectable', async () => {
    const shape = ({ records, totals, children }) => [
      records.length,
      totals.calls,
      totals.premium_requests,
      ...children.map((child) => [child.name, shape(child)]),
    ]
    expect(shape((await run()).evidence.tests[0].executions[0])).toEqual([
      ...[1, 5, 0.33],
      ['judge', [1, 2, 0.33, ['inner', [1, 1, 0.33]]]],
      ['sibling', [1, 1, null]],
      ['idle', [0, 0, null]],
      ['failing', [1, 1, null]],
    ])
  })

  test('count once in the totals', async () => {
    const { evidence, server } = await run()
    expect(summed([evidence.totals])).toEqual(summed([...server.bill, { tokens: { input: 1, output: 2 } }]))
  })

  test('make the cost partial if their model has no price, and the line to add is printed', async () => {
    const { evidence, stdout } = await run()
    expect(evidence).toMatchObject({ models_without_pricing: ['copilot'], totals: { cost_status: 'partial' } })
    expect(stdout).toContain('"copilot" = { input = ?, output = ? }')
  })
})

describe('explicit records', () => {
  const run = shared(() =>
    runSuite('usage/replaced-record.js', {
      args: ['--reporter=json', '--outputFile.json=out.json'],
      files: { 'bad.test.js': suite('usage/bad-input.js') },
    }),
  )

  test.for([
    'usage.record refuses a negative count',
    'usage.record refuses a fraction',
    'usage.record refuses a count that is text',
    'usage.record names the field nearest to a misspelt one',
    'a missing argument is named as missing',
    'children nest 100 deep and no deeper',
  ])('%s', async (title) => {
    const results = JSON.parse((await run()).app.read('out.json')).testResults.flatMap((file) => file.assertionResults)
    expect(results.find((result) => result.title === title)).toMatchObject({ status: 'passed', failureMessages: [] })
  })

  test('an id replaces a record, and a refused one is not booked', async () => {
    expect(allRecords(succeeded(await run()).evidence)).toMatchObject([
      { model: 'gpt-5', tokens: { input: 7, output: 8, cache_write: null, cache_read: null } },
    ])
  })
})

test('a request that is sent when it is awaited is sent once, as the judge’s', async () => {
  const [execution] = succeeded(await runSuite('usage/lazy-judge.js')).evidence.tests[0].executions
  expect(execution).toMatchObject({ records: [{}], children: [{ role: 'judge', records: [{}] }, { records: [] }] })
})

test('fixtures can depend on usage without the reporter', async () => {
  expect(succeeded(await projectOf('usage/fixture.js').vitest()).evidence).toBeUndefined()
})

test('what a fixture records counts for its test, in its teardown too', async () => {
  expect(named(succeeded(await projectOf('usage/fixture.js').run()).evidence, 'a').totals.calls).toBe(2)
})

describe('evidence', () => {
  const run = shared(async () => {
    const app = project({ 'deep/a.test.js': suite('usage/equal-names.js') }, (await vendor()).env)
    const whole = succeeded(await app.run()).evidence
    const second = succeeded(await app.run([`deep/a.test.js:${lineOf('usage/equal-names.js', 'second')}`])).evidence
    return { whole, second }
  })

  test('has ids that tell equal names apart', async () => {
    expect((await run()).whole.tests.map(({ id, name }) => [id, name])).toEqual([
      ['deep/a.test.js > suite > same', 'suite > same'],
      ['deep/a.test.js > suite > same [#2]', 'suite > same'],
    ])
  })

  test('has ids that survive a filter', async () => {
    expect((await run()).second.tests.map(({ id }) => id)).toEqual(['deep/a.test.js > suite > same [#2]'])
  })

  test('holds no prompt, answer, key or query', async () => {
    expect(JSON.stringify((await run()).whole)).not.toMatch(/secret|answer \d/)
  })
})

describe('with a mock host and a suite-wide repeat', () => {
  const run = shared(async () => {
    const files = { 'vitest.config.js': config({}, { mockHosts: ['127.0.0.1'], repeat: 5 }) }
    return projectOf('usage/paid-and-free.js', (await vendor()).env, files).vitest([], { QUICKSTARTED_REPEAT: '3' })
  })

  test('the host’s calls are not spend', async () => {
    expect((await run()).evidence.totals).toMatchObject({
      calls: 0,
      estimated_cost_usd: null,
      not_billed: { calls: 3 },
    })
  })

  test('a test that used a model is repeated, and fails if one repetition does', async () => {
    const { evidence, code } = await run()
    expect(code).toBe(1)
    expect(evidence.tests).toMatchObject([
      { outcome: 'failed', pass_rate: 2 / 3, executions: [{ repetition: 1 }, { repetition: 2 }, { repetition: 3 }] },
    ])
  })

  test('a test that used no model runs once', async () => {
    const { output } = await run()
    expect(output).toContain('1 failed | 1 passed')
    expect(output).not.toContain('Failed Suites')
  })
})

test('the summary stays short for 10,000 tests on 500 models', async () => {
  const { evidence, stdout } = succeeded(await projectOf('usage/many-models.js').run())
  expect(evidence.totals.tokens.input).toBe(49_995_000)
  expect(stdout.split('\n').length).toBeLessThan(70)
})

test('usage.track refuses a stream or an emitter that is no agent, and books nothing', async () => {
  expect(succeeded(await projectOf('usage/track-non-agents.js').run()).evidence.tests).toEqual([])
})
