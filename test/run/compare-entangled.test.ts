import { describe, expect, test } from 'vitest'
import { compare, executionsOf, THREE_PRICES } from '../support/compare.js'
import { project, shared, succeeded, suite } from '../support/project.js'
import { vendor } from '../support/vendor.js'

const tokens = { input: 100, output: 10, cache_write: 0, cache_read: 0 }

/** A copy of one file for each letter, and a vendor where only "tiny" answers wrongly. */
async function suiteOf(name, letters) {
  const server = await vendor(({ model }) => ({ tokens, text: model === 'tiny' ? 'wrong' : 'right' }))
  const files = [...letters].map((letter) => [`${letter}.test.js`, suite(`compare/entangled/${name}.js`)])
  return { ...project({ ...Object.fromEntries(files), 'pricing.toml': THREE_PRICES }, server.env), bill: server.bill }
}

async function compared(name, letters, ...flags) {
  const app = await suiteOf(name, letters)
  const run = succeeded(await compare(app, ...flags))
  expect(run.evidence.totals.calls).toBe(app.bill.length)
  return run
}

const endingsOf = ({ test }, side, file = '') =>
  executionsOf(test, side)
    .filter((execution) => execution.case.startsWith(file))
    .map(({ missing, classification }) => missing ?? classification)
    .sort()

const warningOf = ({ evidence }, code) => evidence.warnings.find((warning) => warning.code === code)?.message

describe('answers that the suite keeps on disk', () => {
  test.for([['--repeat=1'], ['--stop-early']])('count for no side that did not ask: %s', async (flags) => {
    const run = await compared('cached', 'ab', '--swap', 'large=tiny', ...flags)
    expect(endingsOf(run, 'tiny')).not.toContain('passed')
    expect(endingsOf(run, 'large')).not.toContain('failed')
    expect(run.test.comparison.best_bet?.side).not.toBe('tiny')
    expect(warningOf(run, 'results_without_calls')).toContain('cache')
  })

  test('get a warning under a variable, which may spare a call by right', async () => {
    const run = await compared('cached', 'ab', '--env', 'MODEL=large,tiny')
    expect(warningOf(run, 'results_without_calls')).toContain('"tiny"')
  })
})

test.for([
  ['--swap', 'large=small,tiny'],
  ['--env', 'MODEL=large,small,tiny', '--repeat', '2'],
  ['--stop-early', '--swap', 'large=small,tiny'],
])('a test without a model runs again for the cases that need it: %s', async (flags) => {
  const run = await compared('set-up-by-a-test', 'a', ...flags)
  const all = (ending) => Array(3 * run.test.experiment.repeat).fill(ending)
  expect(run.test.sides.map((side) => endingsOf(run, side))).toEqual([all('passed'), all('passed'), all('failed')])
  expect(run.evidence.warnings).toEqual([])
})

describe('tests that read the answer of an earlier one', () => {
  const checked = shared(() => compared('checked-by-a-test', 'ab', '--swap', 'large=tiny'))

  test('are cases if the first side fails them and the next does not', async () => {
    const run = await checked()
    expect(endingsOf(run, 'tiny', 'b.')).toEqual(['failed', 'failed', 'passed'])
    expect(endingsOf(run, 'large', 'b.')).toEqual(['passed', 'passed', 'passed'])
  })

  test('are named if they ran for one side alone', async () => {
    expect(warningOf(await checked(), 'unchecked_answers')).toMatch(/^1 test .*"a.test.js > refund > checks"/)
  })
})

describe('shared hooks', () => {
  const hooked = shared(() => compared('asked-in-a-hook', 'a', '--swap', 'large=tiny', '--stop-early'))

  test('that get answers are named, since no side is held to those', async () => {
    expect(warningOf(await hooked(), 'shared_answers')).toContain('a.test.js')
  })

  test('that fail only because the cases were being found are no failure', async () => {
    const { evidence, stdout } = await hooked()
    expect(evidence.run.failed_hooks).toBeUndefined()
    expect(stdout).not.toContain('failed outside its tests')
  })
})

test('diff finds no growth in a hook that ran for one more side', async () => {
  const app = await suiteOf('asked-in-a-hook', 'a')
  const { evidence } = await compare(app, '--swap', 'large=small')
  app.write({ 'before.json': JSON.stringify(evidence) })
  await compare(app, '--swap', 'large=small,tiny')
  succeeded(await app.cli('diff', 'before.json', '.quickstarted/evidence.json', '--fail-on-regression'))
})

test('a test that fails before its snapshot costs its side no other result', async () => {
  const app = await suiteOf('snapshots', 'a')
  succeeded(await app.run())
  const run = succeeded(await compare(app, '--swap', 'large=tiny'))
  expect(endingsOf(run, 'tiny')).toEqual(['failed', 'passed'])
  expect(run.evidence.run.failed_hooks).toBeUndefined()
})
