import { truncateSync } from 'node:fs'
import { expect, test } from 'vitest'
import { call, execution, rawTest, saved } from '../support/evidence.js'
import { launch, project, succeeded, tests } from '../support/project.js'

const LATEST = '.quickstarted/evidence.json'
const judge = { name: 'judge', records: [call(200, 2)], children: [] }
const EVIDENCE = saved([rawTest('refund', [execution([call(1000, 10)], { children: [judge] })])])

test.for(['run', 'plan', 'show', 'diff', 'reprice', 'merge', 'report', 'init'])(
  '%s has help with an example, --json and exit codes',
  async (command) => {
    const { stdout } = succeeded(await project().cli(command, '--help'))
    expect(stdout).toMatch(new RegExp(`--json.*Example:\\s+quickstarted ${command}.*Exit codes:`, 's'))
  },
)

test('run gives 1 for a failed test and 2 for a bad flag or price file', async () => {
  const app = project({ 'a.test.js': tests(`test('a', () => expect(1).toBe(2))`), 'bad.toml': '[' })
  expect((await app.cli('run')).code).toBe(1)
  expect(await app.cli('run', '--max-turn', '3')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('nearest valid one is --max-turns'),
  })
  expect(await app.cli('run', '--repeat', 'twice')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--repeat'),
  })
  expect(await app.cli('run', '--prices', 'bad.toml')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('bad.toml:1'),
  })
})

test('show prints the summary, or a tree with own and inclusive figures', async () => {
  const app = project({ [LATEST]: EVIDENCE })
  expect((await app.cli('show')).stdout).toContain('tokens: 1200 in / 12 out')
  expect((await app.cli('show', 'refu')).stdout).toMatch(
    /inclusive: 2 calls, 1200 in.*own: +1 call, 1000 in.*child: judge/s,
  )
  expect(JSON.parse((await app.cli('show', 'refund', '--json')).stdout).totals.calls).toBe(2)
  expect((await app.cli('show', 'other')).code).toBe(2)
})

test('reprice and merge overwrite an input only when asked', async () => {
  const app = project({ [LATEST]: EVIDENCE, 'new.json': '{ "m": { "input": 2, "output": 0 } }' })
  succeeded(await app.cli('reprice', '--prices', 'new.json', '-o', 'out.json'))
  expect(app.evidence('out.json').totals.estimated_cost_usd).toBe(0.0024)
  expect((await app.cli('reprice', '-o', `./${LATEST}`)).code).toBe(2)
  expect((await app.cli('merge', LATEST, LATEST, '-o', LATEST)).code).toBe(2)
  expect(app.read(LATEST)).toBe(EVIDENCE)
  succeeded(await app.cli('reprice', '--overwrite'))
  expect(app.evidence()).toMatchObject({ models_without_pricing: ['m'], totals: { estimated_cost_usd: null } })
})

const deep = `{"schema_version":1,"outside_tests":[${'{"children":['.repeat(5000)}${']}'.repeat(5000)}]}`

test.for([
  [undefined, 'no such file'],
  [EVIDENCE.slice(0, 500), 'invalid or cut short'],
  ['{"schema_version":2}', 'version 2 is newer'],
  [EVIDENCE.replace('"input":200', '"input":"200"'), 'tests.0.executions.0.children.0.records.0.tokens.input must be'],
  ['null', 'the top level must be'],
  [deep, 'limit of 100'],
])('unreadable evidence gets one line: %$', async ([content, cause]) => {
  const { code, stderr } = await project({ [LATEST]: content }).cli('show')
  expect([code, stderr.split('\n').length, stderr]).toEqual([2, 2, expect.stringContaining(cause)])
  expect(stderr).toContain(LATEST)
})

test('files past their limit are refused', async () => {
  const app = project({ 'big.json': '', [LATEST]: EVIDENCE })
  truncateSync(app.path('big.json'), 501 * 1024 * 1024)
  expect((await app.cli('show', 'big.json')).stderr).toContain('limit of 500 MiB')
  expect((await app.cli('reprice', '--prices', 'big.json')).stderr).toContain('limit of 8 MiB')
})

test('readEvidence keeps fields that it does not know', async () => {
  const app = project({ [LATEST]: `\uFEFF${EVIDENCE.replace('{', '{"later":7,')}` })
  const script = `import('quickstarted/evidence').then(({ readEvidence }) => readEvidence()).then(({ later, totals }) => console.log(later, totals.calls))`
  expect((await launch(process.execPath, ['-e', script], app.root).done).output).toBe('7 2\n')
})
