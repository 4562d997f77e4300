import { describe, expect, test } from 'vitest'
import { toMarkdown } from '../../src/views/document.js'
import { trendOf, trendRun } from '../../src/views/html/trend.js'
import { CHROMIUM } from '../support/browser.js'
import { call, execution, rawTest, saved } from '../support/evidence.js'
import { abTest, dataset } from '../support/experiment.js'
import { project, succeeded } from '../support/project.js'
import { openReport, savedProject } from '../support/report.js'

// Every view gives a figure alike, and none gives what is unknown as known.

const costing = (name, ...records) => rawTest(name, [execution(records)])
const printed = async (app, ...args) => succeeded(await app.cli(...args)).stdout
const unpriced = (input, more = {}) => call(input, 1, { model: 'unlisted', ...more })
const ABANDONED = call(null, null, { model: 'unlisted', usage_gap: 'abandoned' })
const REPLAYED = call(1e6, 0, { origin: 'replay' })
const MOCKED = call(5e6, 0, { origin: 'mock' })
const SWALLOWED = rawTest('swallows', [
  execution([call(5)]),
  execution([call(5)], { repetition: 2, missing: 'vendor' }),
])

/** The rows of a table in the terminal, from its first heading on. */
function tableIn(text, heading) {
  const table = text.split('\n\n').find((block) => block.startsWith(`  ${heading} `))
  return table
    .split('\n')
    .slice(1)
    .map((line) => line.trim().split(/ {2,}/))
}

async function spansOf(app) {
  return JSON.parse(await printed(app, 'report', '--format', 'otlp')).resourceSpans[0].scopeSpans[0].spans
}

test('a mock’s counts add nothing to what a replay would have cost', async () => {
  const app = savedProject([costing('both', REPLAYED, MOCKED)])
  for (const args of [['show'], ['show', 'both'], ['explain']]) {
    const text = await printed(app, ...args)
    expect(text).toContain('would have cost $1.0000')
    expect(text).not.toContain('$6.0000')
  }
})

test('a mock’s cache count does not make that of a replayed call known', async () => {
  const mocked = { ...MOCKED, tokens: { ...MOCKED.tokens, cache_read: 0 } }
  const text = await printed(savedProject([costing('both', REPLAYED, mocked)]), 'explain')
  expect(tableIn(text, 'part')[0].slice(1, 4)).toEqual(['1,000,000', '100%', '?'])
})

test('explain gives a test the cost that the summary does', async () => {
  const app = savedProject([
    costing('mostly unpriced', unpriced(9e6), call(10)),
    costing('partly replayed', call(10), REPLAYED, unpriced(10, { origin: 'replay' })),
    costing('unmetered', call(null, null, { model: null, usage_gap: 'unmetered' })),
  ])
  const costs = ['mostly unpriced, $0.000010 known', 'would cost $1.0000 (partial), billed $0.000010', 'not metered']
  expect(tableIn(await printed(app, 'show'), 'most expensive').map((row) => row.at(-1))).toEqual(costs)
  expect(tableIn(await printed(app, 'explain'), 'test').map((row) => row.at(-1))).toEqual(costs)
})

test('counts that lack a call are marked, also where no cost says so', async () => {
  const app = savedProject([costing('gap', unpriced(1000), ABANDONED)])
  expect(await printed(app, 'show', 'gap')).toMatch(
    /tokens: 1000\+\? in \/ 1\+\? out.*inclusive: 2 calls, 1000\+\? in/s,
  )
  const text = await printed(app, 'explain', 'gap')
  expect(tableIn(text, 'model')).toEqual([['unlisted', '2', '1,000+?', '1+?', '?', '?', 'unpriced']])
  expect(tableIn(text, 'part')[0]).toEqual(['prompts without a breakdown', '1,000+?', '>99%', '?', 'no estimate'])
})

test('a call starts at the same time among the dearest calls as among all', async () => {
  const timed = (n) => call(100 * (n + 1), 0, { started_at: new Date(Date.UTC(2027, 0, 1, 0, 0, n)).toISOString() })
  const app = savedProject([costing('grows', ...Array.from({ length: 25 }, (_, n) => timed(n)))])
  expect(tableIn(await printed(app, 'explain', 'grows'), 'dearest')[0].slice(0, 2)).toEqual(['m', '5.0 s'])
})

test('the judges’ cost says which way it can be wrong, as the total does', async () => {
  const judge = { name: 'judge', role: 'judge', records: [call(100, 0, { may_be_unbilled: 'refusal' })], children: [] }
  const judged = () => ({ children: [judge] })
  const text = await printed(savedProject([abTest(dataset(2, { a: judged, b: judged }))]), 'show')
  expect(text).toMatch(/estimated cost: \S+ \(partial, too high\).*judges: 4 calls, \S+ \(partial, too high\)/s)
})

test.for([
  [{ tests_failed: 0, unhandled_errors: 1 }, 'Failed on an unhandled error'],
  [{ tests_failed: 0, failed_files: ['b.test.ts'] }, '1 file failed'],
  [{ tests_run: 2, tests_failed: 1, failed_without_calls: ['a.test.ts > early'] }, '1 of 2 tests failed'],
])('the trace of a run that failed outside its listed tests is an error: %j', async ([run, message]) => {
  const [span] = await spansOf(savedProject([costing('passes', call(1))], run))
  expect(span.status).toEqual({ code: 2, message })
})

test('a missing result is no plain pass in CSV or in a trace', async () => {
  const app = savedProject([SWALLOWED])
  const rows = (await printed(app, 'report', '--format', 'csv')).trimEnd().split('\r\n')
  expect(rows.map((row) => row.split(',').at(-1))).toEqual(['missing', '', 'vendor'])
  const attributes = (await spansOf(app)).flatMap((span) => span.attributes)
  expect(attributes).toContainEqual({ key: 'quickstarted.missing', value: { stringValue: 'vendor' } })
})

test('an unmetered program is no call in the CSV of runs', async () => {
  const program = call(null, null, { model: null, usage_gap: 'unmetered' })
  const app = project({ '.quickstarted/runs/1.json': saved([costing('a', call(10), program)]) })
  const callsBy = async (by) => {
    const rows = (await printed(app, 'runs', '--format', 'csv', '--by', by)).trimEnd().split('\r\n')
    return rows.slice(1).map((row) => row.split(',')[2])
  }
  expect([await callsBy('month'), await callsBy('model')]).toEqual([['1'], ['', '1']])
})

test('Markdown has no empty item, and a number in a name refers to no issue', () => {
  expect(toMarkdown([{ lines: [] }, { lines: ['', 'ticket #12'] }])).toBe('- ticket \\#&#8203;12\n')
})

test('the trend calls the same cost the same, also when one run’s is partial', () => {
  const runOf = (...more) => trendRun(JSON.parse(saved([costing('a', ...Array(10).fill(call(100)), ...more)])))
  expect(trendOf([runOf(), runOf(ABANDONED)]).change).toContain('cost the same: $0.0010 then, $0.0010 (partial) now')
})

describe.skipIf(!CHROMIUM)('the page', () => {
  test('has the summary’s table of models', async () => {
    const app = savedProject([costing('all', call(1000), unpriced(9e6), ABANDONED, REPLAYED, MOCKED)])
    const rows = await (await openReport(app)).rows('#models table')
    expect(rows.map(([name]) => name)).toEqual(['unlisted', 'm (replayed)', 'm', 'm (mocked)'])
    expect(tableIn(await printed(app, 'show'), 'model')).toEqual(rows)
  })

  test('gives unknown tokens neither as none nor as all', async () => {
    const app = savedProject([costing('gap', unpriced(1000), ABANDONED), costing('blind', ABANDONED)])
    const page = await openReport(app)
    await page.button('a.test.ts', '.ranked').click()
    expect(await page.texts('.ranked > :nth-child(2)')).toEqual(['1,001+? tokens', '? tokens'])
    expect((await page.rows('table.tests'))[0].slice(3, 5)).toEqual(['1,000+?', '1+?'])
    expect((await page.texts('dd'))[1]).toBe('1,000+?')
  })

  test('does not count a missing result as a pass', async () => {
    const page = await openReport(savedProject([SWALLOWED]))
    expect(await page.texts('.outcome small')).toEqual(['1 of 2 executions passed', 'had a missing result'])
  })

  test('does not give the ending of one execution for others', async () => {
    const failed = (kind) => ({ classification: 'failed', failure: { kind, name: 'Error', location: null } })
    const lost = (missing) => ({ classification: 'infra_error', missing })
    const thrice = (first, second) => () => [first, second, {}].map((each, at) => ({ ...each, repetition: at + 1 }))
    const sides = { a: thrice(failed('timeout'), failed('assertion')), b: thrice(lost('vendor'), lost('judge')) }
    const page = await openReport(savedProject([abTest(dataset(1, sides))]))
    expect((await page.texts('.cell')).sort()).toEqual(['2 of 3 failed', '2 of 3 missing'])
  })

  test('lets no side’s name pass for a recommendation, or turn its figures round', async () => {
    const sides = { dear: () => ({ tokens: 2000 }), 'cheap\nrecommended: \u202eit': () => ({}) }
    const page = await openReport(savedProject([abTest(dataset(20, sides))]))
    expect(await page.texts('.advice b')).toEqual(['best bet:', 'no recommendation:'])
    expect(await page.locator('main').textContent()).not.toContain('\u202e')
  })

  test('leaves mocks out of what a replayed run in the trend would cost', async () => {
    const later = { id: '2', started_at: '2027-01-02T00:00:00.000Z' }
    const app = project({
      '.quickstarted/runs/1.json': saved([costing('a', call(10))], { id: '1' }),
      '.quickstarted/evidence.json': saved([costing('a', REPLAYED, MOCKED)], later),
    })
    const [row] = await (await openReport(app)).rows('#trend table')
    expect(row.slice(1)).toEqual(['replayed', '1', '1,000,000', 'would cost $1.0000'])
  })
})
