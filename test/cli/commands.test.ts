import { truncateSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { call, execution, rawTest, saved } from '../support/evidence.js'
import { launch, project, projectOf, succeeded, suite } from '../support/project.js'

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

describe('run', () => {
  const run = (...flags) => projectOf('commands/failing-test.js', {}, { 'bad.toml': '[' }).cli('run', ...flags)

  test('gives 1 for a failed test', async () => {
    expect(await run()).toMatchObject({ code: 1, stdout: expect.stringContaining('1 failed') })
  })

  test.for([
    ['an unknown flag', ['--max-turn', '3'], 'nearest valid one is --max-turns'],
    ['a bad value', ['--repeat', 'twice'], '--repeat'],
    ['a bad price file', ['--prices', 'bad.toml'], 'bad.toml:1'],
  ])('gives 2 for %s', async ([, flags, message]) => {
    expect(await run(...flags)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) })
  })
})

describe('show', () => {
  const show = (...args) => project({ [LATEST]: EVIDENCE }).cli('show', ...args)

  test('prints the summary', async () => {
    expect((await show()).stdout).toContain('tokens: 1200 in / 12 out')
  })

  test('prints a test’s tree, with own and inclusive figures', async () => {
    expect((await show('refu')).stdout).toMatch(/inclusive: 2 calls, 1200 in.*own: +1 call, 1000 in.*child: judge/s)
  })

  test('prints a test as JSON', async () => {
    expect(JSON.parse((await show('refund', '--json')).stdout).totals.calls).toBe(2)
  })

  test('gives 2 when no test matches', async () => {
    expect((await show('other')).code).toBe(2)
  })
})

test('reprice writes to another file, and leaves its input', async () => {
  const app = project({ [LATEST]: EVIDENCE, 'new.json': '{ "m": { "input": 2, "output": 0 } }' })
  succeeded(await app.cli('reprice', '--prices', 'new.json', '-o', 'out.json'))
  expect(app.evidence('out.json').totals.estimated_cost_usd).toBe(0.0024)
  expect(app.read(LATEST)).toBe(EVIDENCE)
})

test.for([
  ['reprice', '-o', `./${LATEST}`],
  ['merge', LATEST, LATEST, '-o', LATEST],
])('%s refuses to overwrite an input unasked', async (args) => {
  const app = project({ [LATEST]: EVIDENCE })
  expect((await app.cli(...args)).code).toBe(2)
  expect(app.read(LATEST)).toBe(EVIDENCE)
})

test('reprice --overwrite replaces its input', async () => {
  const app = project({ [LATEST]: EVIDENCE })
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

test.for([
  ['evidence', ['show'], '500 MiB'],
  ['a price file', ['reprice', '--prices'], '8 MiB'],
])('%s past its limit is refused', async ([, words, limit]) => {
  const app = project({ 'big.json': '', [LATEST]: EVIDENCE })
  truncateSync(app.path('big.json'), 501 * 1024 * 1024)
  expect((await app.cli(...words, 'big.json')).stderr).toContain(`limit of ${limit}`)
})

test('readEvidence keeps fields that it does not know', async () => {
  const app = project({
    [LATEST]: `\uFEFF${EVIDENCE.replace('{', '{"later":7,')}`,
    'read.js': suite('commands/read-evidence.js'),
  })
  expect((await launch(process.execPath, ['read.js'], app.root).done).output).toBe('7 2\n')
})
