import { describe, expect, test } from 'vitest'
import { trendOf, trendRun } from '../../src/views/html/trend.js'
import { CHROMIUM } from '../support/browser.js'
import { call, execution, rawTest, saved } from '../support/evidence.js'
import { project, shared, succeeded, suite } from '../support/project.js'
import { openReport } from '../support/report.js'

/** The files of a project that ran these, each given as its tokens and what is special about it. */
function history(runs, name = 'a') {
  const files = {}
  for (const [at, [tokens, run = {}]] of runs.entries()) {
    const id = `${name} ${String(at).padStart(3, '0')}`
    const origin = run.mode === 'replay' ? 'replay' : 'live'
    const evidence = saved([rawTest(name, [execution([call(tokens, 0, { origin })])])], { id, ...run })
    if (origin === 'live') files[`.quickstarted/runs/${id}.json`] = evidence
    files['.quickstarted/evidence.json'] = evidence
  }
  return files
}

const onLine = async (page) =>
  (await page.texts('#trend .plot:first-child .point:not(.apart) title')).map((text) => text.split(': ')[1])
const apart = async (page) => (await page.rows('#trend > table')).map((cells) => [cells[1], cells.at(-1)])

/** The files of a project whose runs had these tests. */
function runsOf(...runs) {
  const files = runs.map((run, at) => {
    const { tests = run, ...facts } = Array.isArray(run) ? {} : run
    return [`.quickstarted/runs/${at}.json`, saved(tests, { id: String(at), ...facts })]
  })
  return { ...Object.fromEntries(files), '.quickstarted/evidence.json': files.at(-1)[1] }
}

const tenTests = (executionOf) => Array.from({ length: 10 }, (_, n) => rawTest(`t${n}`, [executionOf(n)]))
const usual = tenTests(() => execution([call(1000)]))

const LOSSES = {
  'got a 429': execution([], { classification: 'infra_error', rejected: [{ status: 429, started_at: '' }] }),
  crashed: execution([call(10)], {
    classification: 'failed',
    failure: { kind: 'error', name: 'Error', location: null },
  }),
  'failed an early assertion': execution([call(10)], {
    classification: 'failed',
    failure: { kind: 'assertion', name: 'AssertionError', location: null },
  }),
  'were skipped': execution([call(10)], { classification: 'skipped' }),
}

describe('between two runs of the same calls', () => {
  const plain = { input: 1, output: 10 }
  const long = (threshold, input) => ({ long_context: { threshold, input, output: 10 } })
  const flex = { service_tier: 'flex' }

  function changeWith(facts, ...entries) {
    const runs = entries.map((entry) => {
      const tests = tenTests(() => execution([call(1000, 10, facts)]))
      return JSON.parse(saved(tests, {}, { source: 'p', rates: { m: { ...plain, ...entry } } }))
    })
    return trendOf(runs.map((run) => trendRun(run, runs.at(-1).pricing))).change
  }

  test.for([
    ['a tier’s factor', flex, { tiers: { flex: 0.8 } }, { tiers: { flex: 0.5 } }],
    ['a tier’s own rate', flex, { tiers: { flex: plain } }, { tiers: { flex: { input: 0.5, output: 5 } } }],
    ['a tier that is added', flex, {}, { tiers: { flex: 0.5 } }],
    ['a long-context rate', {}, long(500, 4), long(500, 2)],
    ['a long-context threshold', {}, long(500, 2), long(5000, 2)],
    ['a search rate', { web_searches: 1 }, { web_search: 25 }, { web_search: 10 }],
    ['a search rate that is removed', { web_searches: 1 }, { web_search: 25 }, {}],
    ['an audio rate', { media: { audio_input: 500 } }, { audio_input: 40 }, { audio_input: 32 }],
    ['a regional factor', { region: 'eu' }, { regional: 1.1 }, { regional: 1 }],
  ])('%s is no saving', ([, facts, then, now]) => {
    expect(changeWith(facts, then, now)).toMatch(/used the same.* The rates have changed/)
  })

  test('a change in rates that priced no call leaves the costs to compare', () => {
    const now = { tiers: { flex: 0.5 }, web_search: 10, ...long(5000, 2) }
    expect(changeWith({}, { web_search: 25 }, now)).toMatch(/cost the same: .* now\.$/)
  })
})

describe.skipIf(!CHROMIUM)('the trend', () => {
  test('joins comparable runs only, and labels the others', async () => {
    const whole = [[1000], [2000], [3000], [4000], [5000]]
    const others = [
      [500, { status: 'interrupted', stop_reason: 'the run cap' }],
      [600, { filtered: true, filtered_by: ['selection'] }],
      [5000, { mode: 'replay' }],
    ]
    const page = await openReport(project(history([...whole, ...others])))
    expect(await onLine(page)).toEqual(['$0.0010', '$0.0020', '$0.0030', '$0.0040', '$0.0050'])
    expect(await page.locator('#trend .plot:first-child .series').count()).toBe(4)
    expect(await apart(page)).toEqual([
      ['interrupted', '$0.00050'],
      ['filtered', '$0.00060'],
      ['replayed', 'would cost $0.0050'],
    ])
  })

  test.for(Object.entries(LOSSES))(
    'shows a rise, and no fall, when most tests %s and the rest cost more',
    async ([, lost]) => {
      const page = await openReport(
        project(
          runsOf(
            usual,
            usual,
            tenTests((n) => (n < 2 ? execution([call(1050)]) : lost)),
          ),
        ),
      )
      expect(await onLine(page)).toEqual(['$0.0100', '$0.0100'])
      expect((await apart(page))[0][0]).toBe('completed 2 of the 10 usual tests')
      expect(await page.locator('#trend .advice').textContent()).toMatch(
        /the 2 tests that both runs completed cost 5% more: \$0\.0020 then, \$0\.0021 now\. That leaves out 8 tests/,
      )
    },
  )

  test('compares a whole run with the last whole one, past a run in which most tests crashed', async () => {
    const crashed = tenTests((n) => (n < 2 ? execution([call(1000)]) : LOSSES.crashed))
    const dearer = tenTests((n) => execution([call(n < 2 ? 1000 : 2000)]))
    const page = await openReport(project(runsOf(usual, crashed, dearer)))
    expect(await page.locator('#trend .advice').textContent()).toContain(
      'the 10 tests that both runs completed cost 80% more',
    )
  })

  test('stays level when one test crashes and another is added', async () => {
    const crashed = tenTests((n) => (n === 0 ? LOSSES.crashed : execution([call(1000)])))
    const page = await openReport(
      project(runsOf(usual, crashed, [...usual, rawTest('new', [execution([call(9000)])])])),
    )
    expect(await onLine(page)).toEqual(['$0.0090', '$0.0090', '$0.0090'])
    expect(await page.texts('#trend figcaption')).toEqual(['estimated cost of 9 tests', 'tokens of 9 tests'])
  })

  test('keeps its scale beside a run with --repeat 20', async () => {
    const repeated = { tests: tenTests(() => execution([call(20_000)])), repeat: 20 }
    const page = await openReport(project(runsOf(usual, repeated, usual)))
    expect((await page.texts('#trend .plot:first-child .y-ticks > span'))[0]).toBe('$0.0100')
  })

  test('goes on after a small unpriced call, as partial', async () => {
    const embeds = tenTests(() => execution([call(1000), call(50, 0, { model: 'embedding' })]))
    const page = await openReport(project(runsOf(usual, usual, usual, embeds, embeds)))
    expect(await onLine(page)).toEqual(Array(5).fill('$0.0100'))
    expect((await page.texts('#trend figcaption'))[0]).toContain('(partial)')
  })

  test('shows no fall when the main model loses its price', async () => {
    const renamed = tenTests(() => execution([call(1000, 1, { model: 'unlisted' }), call(10)]))
    const page = await openReport(project(runsOf(usual, usual, renamed)))
    expect(await onLine(page)).toEqual(['$0.0100', '$0.0100'])
    expect(await page.locator('#trend .advice').textContent()).toContain('used 1% more')
  })

  test('shows no saving when a rate is corrected', async () => {
    const files = runsOf(usual, usual)
    files['.quickstarted/runs/0.json'] = saved(
      usual,
      { id: '0' },
      { source: 'p', rates: { m: { input: 10, output: 10 } } },
    )
    const page = await openReport(project(files))
    expect(await page.locator('#trend .advice').textContent()).toMatch(/used the same.* The rates have changed/)
  })

  test('keeps whole runs however often one test is run again', async () => {
    const reruns = Array(40).fill([1, { filtered: true, filtered_by: ['selection'] }])
    const page = await openReport(project(history([[1000], [2000], ...reruns, [3000]])))
    expect(await onLine(page)).toEqual(['$0.0010', '$0.0020', '$0.0030'])
  })

  describe('after a whole run, a filtered one, one with --repeat and one with a file that failed at import', () => {
    const seen = shared(async () => {
      const source = suite('trend/tenth-of-a-cent.js')
      const app = project({ 'a.test.js': source, 'b.test.js': source })
      succeeded(await app.run())
      succeeded(await app.cli('run', 'a.test.js'))
      const repeated = succeeded(await app.cli('run', '--repeat', '3'))
      app.write({ 'b.test.js': suite('trend/missing-import.js') })
      const broken = await app.run()
      const page = await openReport(app)
      return { repeated, broken, setApart: await apart(page), answers: await page.texts('.answer') }
    })

    test('sets the last three apart, each with its cost', async () => {
      expect((await seen()).setApart).toEqual([
        ['filtered', '$0.0010'],
        ['repeat 3', '$0.0060'],
        ['1 file did not run', '$0.0010'],
      ])
    })

    test('the page leads with the failed file', async () => {
      expect((await seen()).answers[0]).toBe('1 file failed')
    })

    test('the repeated run’s summary says so', async () => {
      expect((await seen()).repeated.stdout).toMatch(/quickstarted: .*repeat/)
    })

    test('the broken run’s summary names the file', async () => {
      expect((await seen()).broken.stdout).toMatch(/incomplete: .*b\.test\.js/)
    })
  })

  test.for(['theirs.json', '.quickstarted/theirs.json'])(
    'of another project’s evidence in %s has none of these runs',
    async (path) => {
      const theirs = history([[7000]], 'b')['.quickstarted/evidence.json']
      const page = await openReport(project({ ...history([[1000], [2000]]), [path]: theirs }), { args: [path] })
      expect(await page.locator('#trend .point').count()).toBe(0)
    },
  )

  test('of evidence in another project has that project’s runs', async () => {
    const theirs = project(history([[7000], [8000]], 'b'))
    const page = await openReport(project(history([[1000], [2000]])), {
      args: [theirs.path('.quickstarted/evidence.json')],
    })
    expect(await onLine(page)).toEqual(['$0.0070', '$0.0080'])
  })
})
