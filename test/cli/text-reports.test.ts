import { describe, expect, test } from 'vitest'
import { call, execution, rawTest, saved } from '../support/evidence.js'
import { project, projectOf, shared, succeeded } from '../support/project.js'

const NAME = '=1+1 | <b>x</b> [a](b) \x1b[2J "q", @user'
const child = { name: '+child', records: [call(200, 2), call(null, null)], children: [] }
const EVIDENCE = saved([
  rawTest(NAME, [
    execution([call(1000, 10), call(5, 5, { model: NAME }), call(7, 7, { origin: 'mock' })], { children: [child] }),
  ]),
])
const report = async (...args) =>
  succeeded(await project({ '.quickstarted/evidence.json': EVIDENCE }).cli(...args)).stdout

test.for([
  ['the summary', ['show']],
  ['a test’s tree', ['show', '=1']],
])('names stay text in %s', async ([, args]) => {
  const text = await report(...args)
  expect(text).toContain('\\u001b[2J')
  expect(text).not.toContain('\x1b')
})

test('names stay text in Markdown', async () => {
  const markdown = await report('report', '--format', 'markdown')
  expect(markdown).toContain('| \\=1+1 \\| &lt;b&gt;x&lt;/b&gt; \\[a\\](b) \\\\u001b\\[2J "q", @&#8203;user |')
  expect(markdown).not.toMatch(/<b>|@user/)
})

describe('in CSV', () => {
  const table = shared(async () => {
    const lines = (await report('report', '--format', 'csv')).trimEnd().split('\r\n')
    const [header, ...rows] = lines.map((line) =>
      [...`${line},`.matchAll(/("(?:[^"]|"")*"|[^,]*),/g)].map(([, cell]) => cell.replace(/^"|"$/g, '')),
    )
    return { cells: rows.flat(), column: (name) => rows.map((row) => row[header.indexOf(name)]) }
  })

  test('no cell is a formula', async () => {
    const { cells } = await table()
    expect(cells.filter((cell) => /^[=+\-@]/.test(cell))).toEqual([])
  })

  test('unknown tokens are empty, and the rest sum to the total', async () => {
    expect((await table()).column('input')).toEqual(['1000', '5', '', '200', ''])
    expect(JSON.parse(EVIDENCE).totals.tokens.input).toBe(1205)
  })

  test('unknown costs are empty, and the rest sum to the total', async () => {
    expect((await table()).column('estimated_cost_usd')).toEqual(['0.0011', '', '', '0.00022', ''])
    expect(JSON.parse(EVIDENCE).totals.estimated_cost_usd).toBe(0.00132)
  })

  test('tokens that were not billed have a column of their own', async () => {
    expect((await table()).column('not_billed_input')).toEqual(['', '', '7', '', ''])
  })
})

describe('under GitHub Actions', () => {
  const EARLIER = `${'x'.repeat(1000 * 1024)}\n`

  const stepSummary = shared(async () => {
    const app = projectOf('text-reports/long-names.js', {}, { 'summary.md': EARLIER })
    succeeded(await app.run([], { GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: app.path('summary.md') }))
    return app.read('summary.md')
  })

  test('the summary is appended', async () => {
    const summary = await stepSummary()
    expect(summary.startsWith(EARLIER)).toBe(true)
    expect(summary.slice(EARLIER.length)).toContain('tokens: 50 in / 50 out')
  })

  test('the summary is cut to the size limit, and says so', async () => {
    const summary = await stepSummary()
    expect(Buffer.byteLength(summary)).toBeLessThan(1024 * 1024)
    expect(summary.slice(EARLIER.length)).toMatch(/tokens: .*left out to fit/s)
  })
})
