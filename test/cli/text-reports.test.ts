import { expect, test } from 'vitest'
import { call, execution, rawTest, saved } from '../support/evidence.js'
import { project, succeeded, tests } from '../support/project.js'

const NAME = '=1+1 | <b>x</b> [a](b) \x1b[2J "q", @user'
const child = { name: '+child', records: [call(200, 2), call(null, null)], children: [] }
const EVIDENCE = saved([
  rawTest(NAME, [
    execution([call(1000, 10), call(5, 5, { model: NAME }), call(7, 7, { origin: 'mock' })], { children: [child] }),
  ]),
])
const report = async (...args) =>
  succeeded(await project({ '.quickstarted/evidence.json': EVIDENCE }).cli(...args)).stdout

test('names stay text in the terminal and in Markdown', async () => {
  for (const args of [['show'], ['show', '=1']])
    expect(await report(...args)).toSatisfy((text) => text.includes('\\u001b[2J') && !text.includes('\x1b'))
  const markdown = await report('report', '--format', 'markdown')
  expect(markdown).toContain('| \\=1+1 \\| &lt;b&gt;x&lt;/b&gt; \\[a\\](b) \\\\u001b\\[2J "q", @&#8203;user |')
  expect(markdown).not.toMatch(/<b>|@user/)
})

test('in CSV no cell is a formula, unknown is empty, and a column sums to the total', async () => {
  const lines = (await report('report', '--format', 'csv')).trimEnd().split('\r\n')
  const [header, ...rows] = lines.map((line) =>
    [...`${line},`.matchAll(/("(?:[^"]|"")*"|[^,]*),/g)].map(([, cell]) => cell.replace(/^"|"$/g, '')),
  )
  const column = (name) => rows.map((row) => row[header.indexOf(name)])
  expect(rows.flat().filter((cell) => /^[=+\-@]/.test(cell))).toEqual([])
  expect(column('input')).toEqual(['1000', '5', '', '200', ''])
  expect(column('not_billed_input')).toEqual(['', '', '7', '', ''])
  expect(column('estimated_cost_usd')).toEqual(['0.0011', '', '', '0.00022', ''])
  expect(JSON.parse(EVIDENCE).totals).toMatchObject({ tokens: { input: 1205 }, estimated_cost_usd: 0.00132 })
})

test('under GitHub Actions the summary is appended, within the size limit', async () => {
  const source = `for (let n = 0; n < 50; n++) test('t'.repeat(2000) + n, ({ usage }) => usage.record({ model: 'gpt-5', input: 1, output: 1 }))`
  const earlier = `${'x'.repeat(1000 * 1024)}\n`
  const app = project({ 'a.test.js': tests(source), 'summary.md': earlier })
  succeeded(await app.run([], { GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: app.path('summary.md') }))
  const summary = app.read('summary.md')
  expect([summary.startsWith(earlier), Buffer.byteLength(summary) < 1024 * 1024]).toEqual([true, true])
  expect(summary.slice(earlier.length)).toMatch(/tokens: 50 in \/ 50 out.*left out to fit/s)
})
