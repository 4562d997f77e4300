import { describe, expect, test } from 'vitest'
import { compare, executionsOf, THREE_PRICES } from '../support/compare.js'
import { project, shared, succeeded, suite } from '../support/project.js'
import { vendor } from '../support/vendor.js'

const tokens = { input: 100, output: 10, cache_write: 0, cache_read: 0 }

/** A copy of one file for each letter, and a vendor where only "tiny" answers wrongly. */
async function suiteOf(name, letters, env = {}) {
  const server = await vendor(({ model }) => ({ tokens, text: model === 'tiny' ? 'wrong' : 'right' }))
  const files = [...letters].map((letter) => [`${letter}.test.js`, suite(`compare/entangled/${name}.js`)])
  return {
    ...project({ ...Object.fromEntries(files), 'pricing.toml': THREE_PRICES }, { ...server.env, ...env }),
    bill: server.bill,
  }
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

  test.for(['a.', 'b.'])('count against the side that fails them, whichever goes first: %s', async (file) => {
    const run = await checked()
    expect(endingsOf(run, 'tiny', file)).toEqual(['failed', 'failed', 'passed'])
    expect(endingsOf(run, 'large', file)).toEqual(['passed', 'passed', 'passed'])
  })

  test('are no cases if every side passes them', async () => {
    const { test, stdout, evidence } = await checked()
    expect(test.experiment.cases).toHaveLength(6)
    expect(stdout).toContain('Not compared: 2 tests that used no model.\n')
    expect(evidence.warnings).toEqual([])
  })
})

describe('answers that only later tests check', () => {
  async function comparedWith(CHECK, ...flags) {
    const app = await suiteOf('checked-later', 'a', { CHECK })
    const run = await compare(app, ...flags)
    expect(run.evidence.totals.calls).toBe(app.bill.length)
    return { ...run, bill: app.bill }
  }

  // With what each costs in calls. A search that learns of the check only by running has paid for its first round.
  test.for([
    ['each', [], 72],
    ['each', ['--stop-early'], 72],
    ['all at once', [], 72],
    ['as yes or no', ['--stop-early'], 72],
    ['what has been answered', ['--stop-early'], 96],
    ['by a score', ['--stop-early'], 96],
    ['after a hook', ['--stop-early'], 72],
  ])('keep the bet from the side that gives wrong ones: %s %s', async ([check, flags, mostCalls]) => {
    const run = succeeded(await comparedWith(check, '--swap', 'large=small,tiny', ...flags))
    expect(run.test.comparison.best_bet.side).toBe('small')
    expect(run.test.experiment.ended).toBe('all_run')
    expect(endingsOf(run, 'small', 'a.test.js > shop > asks')).toEqual(Array(24).fill('passed'))
    expect(run.bill.length).toBeLessThanOrEqual(mostCalls)
    expect(warningOf(run, 'search_given_up') !== undefined).toBe(flags.length > 0)
  })

  test('end a comparison under --max-spend before it has paid', async () => {
    const run = await comparedWith('each', '--swap', 'large=small,tiny', '--max-spend', '0.01')
    expect([run.code, run.bill.length]).toEqual([1, 0])
    expect(run.output).toMatch(/--max-spend needs a search, and ".*" may check what other tests asked for/)
  })

  test('keep the bet from that side where the tests that ask give scores too', async () => {
    const run = await compared('checked-twice', 'a', '--swap', 'large=small,tiny', '--stop-early')
    expect(run.test.comparison.best_bet.side).toBe('small')
    expect(run.evidence.totals.calls).toBe(72)
  })

  test('replay, though the search was given up', async () => {
    const app = await suiteOf('checked-later', 'a', { CHECK: 'what has been answered' })
    const flags = ['--swap', 'large=small,tiny', '--stop-early', '--mode']
    const recorded = succeeded(await compare(app, ...flags, 'auto'))
    const replayed = succeeded(await compare(app, ...flags, 'replay'))
    expect(app.bill).toHaveLength(72)
    expect(endingsOf(replayed, 'tiny')).toEqual(endingsOf(recorded, 'tiny'))
    expect(replayed.test.comparison.best_bet.side).toBe('small')
  })

  test('are named if those tests stand in no describe, and so run once', async () => {
    const run = await compared('checked-at-the-top', 'ab', '--swap', 'large=tiny')
    expect(warningOf(run, 'unchecked_answers')).toMatch(/^1 test .*"a.test.js > checks"/)
    // There the side that fails the check went first.
    expect(endingsOf(run, 'tiny', 'b.')).toEqual(['failed', 'passed'])
    expect(endingsOf(run, 'large', 'b.')).toEqual(['passed', 'passed'])
  })

  test('add no case where the sides answer alike', async () => {
    const { test } = succeeded(await comparedWith('each', '--env', 'MODEL=large,small', '--repeat', '2'))
    expect(test.comparison.coverage).toEqual({ planned: 24, run: 24 })
  })

  test('count against an agent that uses no model and goes first', async () => {
    const run = succeeded(await comparedWith('each', '--agent', 'rules,llm'))
    expect(endingsOf(run, 'rules', 'a.test.js > shop > checks')).toEqual(Array(24).fill('failed'))
    expect(endingsOf(run, 'llm')).toEqual(Array(48).fill('passed'))
    expect(run.bill).toHaveLength(24)
  })

  test('give no verdict if the run cap is reached before they are checked', async () => {
    // It pays for "large", and for 23 answers of "tiny".
    const run = await comparedWith('after a hook', '--swap', 'large=tiny', '--max-run-usd', '0.04845')
    expect(run.code).toBe(1)
    expect(endingsOf(run, 'tiny')).toContain('unchecked')
    expect(endingsOf(run, 'tiny')).not.toContain('passed')
    expect(run.test.comparison.best_bet?.side).not.toBe('tiny')
  })
})

test('unit tests beside the cases change nothing in a search, though one skips itself', async () => {
  const searched = async (env) => {
    const app = await suiteOf('beside-a-unit-test', 'a', env)
    const { test, evidence } = succeeded(await compare(app, '--swap', 'large=small,tiny', '--max-spend', '0.05'))
    const { best_bet, coverage } = test.comparison
    return { bet: best_bet.side, coverage, calls: app.bill.length, warnings: evidence.warnings }
  }
  const alone = await searched({})
  expect(alone).toMatchObject({ bet: 'small', warnings: [] })
  expect(await searched({ UNIT_TESTS: 'yes' })).toEqual(alone)
})

test('tests that check their own answers get no warning, for their models or for a unit test after them', async () => {
  const { evidence } = await compared('flat', 'a', '--swap', 'large=tiny')
  expect(evidence.warnings).toEqual([])
})

test.for(['--repeat=1', '--stop-early'])(
  'a unit test runs once under a variable, beside a broken one: %s',
  async (flag) => {
    const app = await suiteOf('flat', 'a')
    app.write({ 'b.test.js': suite('compare/entangled/only-unit-tests.js') })
    succeeded(await compare(app, '--env', 'MODEL=large,small,tiny', flag))
    expect(app.read('events.log')).toBe('ran\n')
  },
)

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

test('--rank-by says what decides', async () => {
  const figuresOf = ({ test }) => test.comparison.figures.map(({ score }) => score)
  expect(figuresOf(await compared('flat', 'a', '--swap', 'large=tiny'))).toEqual([null, 'right'])
  expect(figuresOf(await compared('flat', 'a', '--swap', 'large=tiny', '--rank-by', 'success'))).toEqual([null])
})
