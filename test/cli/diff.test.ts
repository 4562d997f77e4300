import { describe, expect, test } from 'vitest'
import { call, execution, RATES, rawTest, saved } from '../support/evidence.js'
import { abTest, dataset, trial } from '../support/experiment.js'
import { project, projectOf, shared, succeeded } from '../support/project.js'
import { vendor } from '../support/vendor.js'

const trials = (name, passes, input = 1000, facts = {}) =>
  rawTest(
    name,
    Array.from({ length: 10 }, (_, n) =>
      execution([call(input, 0, facts)], { classification: n < passes ? 'passed' : 'failed' }),
    ),
  )
const dearer = { source: 'p', rates: { m: { input: 1, output: 10 }, big: { input: 5, output: 50 } } }

describe.for([
  ['nothing changed', saved([trials('a', 8)]), 0, /No regression\n/],
  ['the pass rate fell', saved([trials('a', 2)]), 1, /pass rate fell \(p = 0.0230\)/],
  ['it fell by chance', saved([trials('a', 6)]), 0, /8\/10 → 6\/10/],
  ['tokens grew', saved([trials('a', 8, 1101)]), 1, /tokens grew by more than 10%/],
  ['they grew to the threshold', saved([trials('a', 8, 1100)]), 0, /\+10.0%/],
  ['replayed tokens grew', saved([trials('a', 8, 2000, { origin: 'replay' })]), 1, /replayed: after/],
  ['a dearer model came in', saved([trials('a', 8, 1000, { model: 'big' })], {}, dearer), 1, /cost grew/],
  [
    'only a price rose',
    saved([trials('a', 8)], {}, { source: 'p', rates: { m: dearer.rates.big } }),
    0,
    /No regression\n/,
  ],
  [
    'a price is missing',
    saved([trials('a', 8, 1000, { model: 'unlisted' })]),
    1,
    /cost was not compared in a.test.ts > a: in AFTER, unlisted: no price/,
  ],
  ['usage is missing', saved([trials('a', 8, null)]), 1, /Inconclusive/],
  [
    'the run was interrupted',
    saved([trials('a', 8)], { status: 'interrupted', stop_reason: 'cap' }),
    1,
    /AFTER was interrupted/,
  ],
  ['a test was replaced', saved([trials('b', 8)]), 1, /Added\n.*\n.*> b .*\n\n.*Gone.*\n.*> a/],
  ['a file failed at import', saved([trials('a', 8)], { failed_files: ['b.test.ts'] }), 1, /b.test.ts failed in AFTER/],
  ['a test was filtered out', saved([trials('b', 8)], { filtered: true }), 1, /^(?!.*Gone).*Not run in AFTER/s],
])('diff, when %s', ([, after, code, text]) => {
  const diff = (...flags) =>
    project({ 'before.json': saved([trials('a', 8)]), 'after.json': after }).cli(
      'diff',
      'before.json',
      'after.json',
      ...flags,
    )

  test(`gives ${code} with --fail-on-regression`, async () => {
    expect(await diff('--fail-on-regression')).toMatchObject({ code, stdout: expect.stringMatching(text) })
  })

  test('gives 0 without it', async () => {
    expect((await diff()).code).toBe(0)
  })
})

const PASSES = { code: 0 }
const fails = (text) => ({ code: 1, stdout: expect.stringMatching(text) })
const once = (name, ...records) => rawTest(name, [execution(records)])

function gate(before, after, flags = [], rates = RATES) {
  const app = project({ 'before.json': before && saved(before, {}, rates), 'after.json': saved(after, {}, rates) })
  return app.cli('diff', 'before.json', 'after.json', '--fail-on-regression', ...flags)
}

const diffOf = (before, after, ...flags) =>
  project({ 'before.json': before, 'after.json': after }).cli(
    'diff',
    'before.json',
    'after.json',
    '--fail-on-regression',
    ...flags,
  )

describe('figures that are not known in full', () => {
  const steady = once('steady', call(1000))
  const unknown = call(null, null)

  test('a known part that has grown is a regression', async () => {
    const after = [steady, once('a', call(500_000), unknown)]
    expect(await gate([steady, once('a', call(1100))], after, ['--allow-unknown'])).toMatchObject(
      fails(/1,100 → 500,000\+\?.*tokens grew/s),
    )
  })

  describe.for([
    ['no usage', unknown],
    ['counts that were cut short', call(1, 1, { usage_gap: 'abandoned' })],
    ['an unmetered process', call(null, null, { usage_gap: 'unmetered' })],
    ['an uncertain owner', call(1, 1, { attribution: 'uncertain' })],
  ])('a call with %s', ([, record]) => {
    const runs = [
      [steady, once('a', call(1000))],
      [steady, once('a', call(900), record)],
    ]

    test('is inconclusive', async () => {
      expect(await gate(...runs)).toMatchObject(fails(/tokens were not compared in a.test.ts > a.*Inconclusive/s))
    })

    test('passes with --allow-unknown', async () => {
      expect(await gate(...runs, ['--allow-unknown'])).toMatchObject(PASSES)
    })
  })

  test.for([
    ['one of its calls', [call(900)]],
    ['its only call', []],
  ])('a test is inconclusive if %s may have been booked to an added test', async ([, records]) => {
    const robbed = rawTest('a', [execution(records, { attribution_doubt: true })])
    const added = once('added', call(5000, 0, { attribution: 'uncertain' }))
    const runs = [
      [steady, once('a', call(1000))],
      [steady, robbed, added],
    ]
    expect(await gate(...runs)).toMatchObject(fails(/tokens were not compared in a.test.ts > a.*Inconclusive/s))
    expect(await gate(...runs, ['--allow-unknown'])).toMatchObject(PASSES)
  })

  describe('a lower bound in BEFORE', () => {
    const before = [once('a', call(1000), unknown)]

    test('rules growth out', async () => {
      expect(await gate(before, [once('a', call(1000))])).toMatchObject(PASSES)
    })

    test('cannot prove growth', async () => {
      expect(await gate(before, [once('a', call(2000))])).toMatchObject(fails(/in BEFORE.*Inconclusive/s))
    })
  })

  describe('without prices, cost', () => {
    const before = [once('a', call(1000, 100))]

    test('passes if no counter of any model grew', async () => {
      expect(await gate(before, before, [], null)).toMatchObject(PASSES)
    })

    test('does not pass if one grew', async () => {
      expect(await gate(before, [once('a', call(600, 500))], [], null)).toMatchObject(fails(/m: no price/))
    })
  })
})

test('retries that triple the spend are a regression', async () => {
  const attempts = [1, 2, 3].map((attempt) =>
    execution([call(1000)], { attempt, classification: attempt < 3 ? 'failed' : 'passed' }),
  )
  expect(await gate([once('a', call(1000))], [rawTest('a', attempts)])).toMatchObject(
    fails(/1,000 → 3,000.*retries: 1 → 3 attempts/s),
  )
})

test('a test that now skips itself is listed as gone', async () => {
  const skipped = rawTest('b', [execution([call(1)], { classification: 'skipped' })])
  const { stdout } = await gate([once('a', call(1)), once('b', call(1))], [once('a', call(1)), skipped])
  expect(stdout).toMatch(/Gone.*\n.*> b/)
})

test('more repetitions are no regression', async () => {
  expect(await gate([once('a', call(1000))], [trials('a', 10)])).toMatchObject(PASSES)
})

test('an execution that runs out of budget counts as failed', async () => {
  const runaway = trials('a', 10)
  for (const each of runaway.executions.slice(1)) each.classification = 'budget_exhausted'
  expect(await gate([trials('a', 10)], [runaway])).toMatchObject(fails(/10\/10 → 1\/10.*pass rate fell/s))
})

describe('when cost grows faster than tokens', () => {
  const runs = [[once('a', call(1000, 0))], [once('a', call(950, 100))]]

  test('cost alone is a regression', async () => {
    expect(await gate(...runs)).toMatchObject(fails(/a: cost grew by more than 10%/))
  })

  test('--cost-threshold allows it', async () => {
    expect(await gate(...runs, ['--cost-threshold', '100%'])).toMatchObject(PASSES)
  })

  test('--token-threshold outranks --threshold', async () => {
    expect(await gate(...runs, ['--threshold', '100', '--token-threshold', '1'])).toMatchObject(fails(/a: tokens grew/))
  })
})

test.for([
  ['--cost-threshold', '1,5'],
  ['--max-suite-usd', ''],
])('%s rejects "%s"', async (flags) => {
  expect(await gate([], [], flags)).toMatchObject({ code: 2, stderr: expect.stringContaining(`${flags[0]} must be`) })
})

describe('the ceiling', () => {
  const replayed = (name, input, more = {}) => once(name, call(input, 0, { origin: 'replay', ...more }))
  const before = [replayed('a', 20_000)]
  const grown = [...before, replayed('b', 1_800_000)]

  test('an added test is listed with its cost, and counts', async () => {
    expect(await gate(before, grown, ['--max-suite-usd', '1'])).toMatchObject(
      fails(/> b .*\$1\.8000.*would cost \$1\.8200, over its ceiling of \$1\.0000/s),
    )
  })

  test('a suite that costs exactly as much passes it', async () => {
    expect(await gate(before, grown, ['--max-suite-usd', '1.82'])).toMatchObject(PASSES)
  })

  test('an added test without a price does not pass it', async () => {
    const after = [...before, replayed('b', 1, { model: 'new' })]
    expect(await gate(before, after, ['--max-suite-usd', '1'])).toMatchObject(fails(/ceiling: new: no price/))
  })

  test('a run of part of the suite does not pass it', async () => {
    const app = project({
      'all.json': saved([...before, replayed('b', 1)]),
      'part.json': saved(before, { filtered: true }),
    })
    expect(await app.cli('diff', 'all.json', 'part.json', '--max-suite-usd', '1')).toMatchObject(
      fails(/only part of it/),
    )
  })

  test('repetitions that the vendor turned away do not pass it, unless a retry made them', async () => {
    const turnedAway = execution([], { repetition: 2, classification: 'infra_error' })
    const added = (...more) => [...before, rawTest('b', [execution([call(600_000)]), turnedAway, ...more])]
    const retry = execution([call(10)], { repetition: 2, attempt: 2 })
    expect(await gate(before, added(), ['--max-suite-usd', '1'])).toMatchObject(
      fails(/ceiling: AFTER lacks results in .*> b/),
    )
    expect(await gate(before, added(retry), ['--max-suite-usd', '1'])).toMatchObject(PASSES)
  })

  test('it holds when there is no BEFORE', async () => {
    expect(await gate(undefined, before, ['--optional-before', '--max-suite-usd', '.01'])).toMatchObject(
      fails(/ceiling/),
    )
  })
})

describe('a missing BEFORE', () => {
  const after = [once('a', call(20_000, 0, { origin: 'replay' }))]

  test('is an error', async () => {
    expect(await gate(undefined, after)).toMatchObject({ code: 2 })
  })

  test('passes with --optional-before', async () => {
    expect(await gate(undefined, after, ['--optional-before'])).toMatchObject(PASSES)
  })
})

test('runs whose model tests were all skipped, as for want of a key, pass no gate', async () => {
  const skipped = saved([], { tests_skipped: 4 })
  for (const before of [undefined, skipped]) {
    expect(await diffOf(before, skipped, '--optional-before')).toMatchObject(fails(/ran none that uses a model/))
  }
  expect(await diffOf(saved([]), saved([]))).toMatchObject({ code: 0 })
})

describe('a missing recording', () => {
  const failure = { kind: 'replay_miss', name: 'replay', location: null }
  const missed = rawTest('a', [execution([call(10)], { classification: 'failed', failure })])

  test('in AFTER never passes', async () => {
    const partly = rawTest('a', [execution([call(1000)]), ...missed.executions])
    expect(await gate([trials('a', 10)], [partly], ['--allow-unknown'])).toMatchObject(fails(/lacked a recording/))
  })

  test('in BEFORE does not make the mended test look larger', async () => {
    expect(await gate([missed], [once('a', call(1000))], ['--optional-before'])).toMatchObject(PASSES)
  })
})

describe('the vendor’s cache', () => {
  const cached = { input: 5, output: 25, cache_read: 0.5 }
  const rates = { source: 'p', rates: { asks: { ...cached, cache_write: 6.25 }, automatic: cached } }
  const turn = (model) => (input, cache_write, cache_read, more) => ({
    ...call(0, 0, { model, ...more }),
    tokens: { input, output: 5, cache_write, cache_read },
  })
  const [asks, automatic] = [turn('asks'), turn('automatic')]
  const [warm, cold] = [asks(10, 0, 9000), asks(10, 9000, 0)]
  const suite = (...records) => records.map((record, at) => once(`t${at}`, record))
  const loop = (...records) => [once('loop', ...records)]
  const repeats = (...records) => [
    rawTest(
      'a',
      records.map((record) => execution([record])),
    ),
  ]

  const at = (second) => ({ started_at: new Date(1000 * second).toISOString(), first_byte_ms: 900 })
  const coldAt = (second) => asks(10, 9000, 0, at(second))
  const parts = (system, user) => ({
    prompt_parts: [
      { kind: 'system', tokens: system },
      { kind: 'user', tokens: user },
    ],
  })
  const moved = asks(3010, 0, 6000)

  test.for([
    ['one test of three', suite(warm, warm, warm), suite(warm, cold, warm)],
    ['two tests of three', suite(warm, warm, warm), suite(cold, cold, warm)],
    ['the only test', suite(warm), suite(cold)],
    ['a vendor that caches unasked', suite(automatic(10, null, 9000)), suite(automatic(9010, null, 0))],
    ['the first repetition', repeats(warm, warm, warm), repeats(cold, warm, warm)],
    ['a tool loop', loop(warm, asks(10, 0, 9500)), loop(cold, asks(10, 500, 9000))],
  ])('is no regression when it is cold for %s', async ([, before, after]) => {
    expect(await gate(before, after, [], rates)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('cold cache'),
    })
  })

  const changedSystem = { cache_break: { kind: 'system', tokens: 9000 } }
  test.for([
    ['every test misses', suite(cold, warm, warm), suite(cold, cold, cold)],
    ['every turn misses', loop(warm, asks(10, 500, 9000)), loop(cold, asks(10, 9500, 0))],
    ['every repetition misses', repeats(cold, warm), repeats(cold, cold)],
    ['repetitions that leave together all miss', repeats(warm, warm), repeats(coldAt(1), coldAt(1.5))],
    [
      'a part of the prefix has moved to each case',
      repeats(cold, warm, warm),
      repeats(asks(3010, 6000, 0), moved, moved),
    ],
    [
      'it has moved in the only test',
      suite(automatic(10, null, 9000, parts(9000, 10))),
      suite(automatic(3010, null, 6000, parts(6000, 3010))),
    ],
    [
      'a BEFORE that left together would hide growth',
      repeats(coldAt(1), coldAt(1.5)),
      repeats(asks(500, 0, 9000), asks(500, 0, 9000)),
    ],
    ['the request explains the miss', suite(warm, warm), suite(warm, asks(10, 9000, 0, changedSystem))],
    ['caching is no longer asked for', suite(warm), suite(asks(9010, 0, 0))],
    ['a cold BEFORE would hide growth', suite(cold), suite(asks(500, 0, 9000))],
  ])('is a regression when %s', async ([, before, after]) => {
    expect(await gate(before, after, [], rates)).toMatchObject(fails(/cost grew/))
  })

  test('shorter conversations are not colder', async () => {
    const turns = [warm, asks(10, 3000, 9000), asks(10, 3000, 12_000)]
    const lasting = (...lengths) => [
      rawTest(
        'a',
        lengths.map((length) => execution(turns.slice(0, length))),
      ),
    ]
    const [shorter, longer] = [lasting(...Array(19).fill(3), 1), lasting(...Array(20).fill(3))]
    expect(await gate(shorter, longer, ['--threshold', '6'], rates)).toMatchObject(PASSES)
  })

  test('documents of the cases that an earlier run had left in the cache are only colder now', async () => {
    const documents = (callFor) => [abTest(dataset(20, { only: (n) => ({ records: [callFor(500 + 100 * n)] }) }))]
    const before = documents((size) => asks(10, 0, 3000 + size, parts(3000 + size, 10)))
    const after = documents((size) => asks(10, size, 3000, parts(3000 + size, 10)))
    expect(await gate(before, after, [], rates)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('cold cache'),
    })
  })

  test('a later turn that reads only the system prompt has missed by luck', async () => {
    const turns = (last) => loop(automatic(10, null, 8000), automatic(3000, null, 8000), last)
    expect(await gate(turns(automatic(10, null, 11_000)), turns(automatic(3010, null, 8000)), [], rates)).toMatchObject(
      PASSES,
    )
  })

  test('misses are named apart from the parts that grew, which hold the same tokens', async () => {
    const system = (tokens) => ({ prompt_parts: [{ kind: 'system', tokens }] })
    const before = suite(asks(10, 0, 9000, system(9010)))
    const after = suite(asks(10, 12_000, 0, { ...system(12_010), ...changedSystem }))
    expect(await gate(before, after, [], rates)).toMatchObject(
      fails(/\(system prompt \+3,000 tokens; cache misses from a changed system prompt \+9,000 tokens\)/),
    )
  })

  test('a bill that rises where rates are missing fails, and the rates are named', async () => {
    const bare = { source: 'p', rates: { asks: { input: 5, output: 25 } } }
    expect(await gate(suite(cold, warm, warm), suite(cold, cold, cold), [], bare)).toMatchObject(
      fails(/cost was not compared in 2 tests.*asks: no cache_write rate/),
    )
  })

  describe('in Markdown', () => {
    const markdown = shared(async () => {
      const after = [...suite(cold, cold), once('@all | <b>', warm)]
      return (await gate(suite(warm, warm), after, ['--format', 'markdown'], rates)).stdout
    })

    test('the verdict comes first', async () => {
      expect(await markdown()).toMatch(/^### Regressions/)
    })

    test('each counter and the hit rate are given', async () => {
      expect(await markdown()).toContain(
        '| before | 20 | 10 | 0 | 18,000 | &gt;99% | $0.0094 |\n| after | 30 | 15 | 18,000 | 9,000 | 33% |',
      )
    })

    test('names stay text', async () => {
      expect(await markdown()).toContain('@&#8203;all \\| &lt;b&gt;')
    })
  })
})

describe('experiments', () => {
  const NAMES = [...'abcdefgh']
  const experiment = (names, facts) => [
    rawTest(
      'e',
      names.map((name) => {
        const { input = 1000 * (NAMES.indexOf(name) + 1), ...more } = facts?.(NAMES.indexOf(name)) ?? {}
        return execution([call(input)], { side: 'only', case: name, ...more })
      }),
      { sides: ['only'] },
    ),
  ]

  test('adding, removing and reordering cases changes nothing in the others', async () => {
    const { code, stdout } = await gate(experiment(['a', 'b', 'c']), experiment(['h', 'c', 'b']))
    expect([code, stdout]).toEqual([0, expect.stringMatching(/2\/2 +2,500 .*Added.*1 case .*8,000.*Gone.*1 case/s)])
  })

  const graded = (loss) => experiment(NAMES, (at) => ({ scores: { quality: 0.2 + at / 10 - loss * (1 + at / 50) } }))

  test('a small loss in every case is a regression, however much the cases differ', async () => {
    expect(await gate(graded(0), graded(0.05))).toMatchObject(fails(/0\.550 → 0\.49.*the score quality fell/s))
  })

  test('a gain is none', async () => {
    expect(await gate(graded(0.05), graded(0))).toMatchObject(PASSES)
  })

  test('a loss in many plain tests is one too', async () => {
    const tests = (loss) =>
      NAMES.map((name, at) => rawTest(name, [execution([call(1)], { scores: { q: 1 - at / 10 - loss } })]))
    expect(await gate(tests(0), tests(0.1))).toMatchObject(fails(/all tests in both runs: the score q fell/))
  })

  const losing = (count, names = NAMES) =>
    experiment(names, (at) => ({ classification: at < count ? 'infra_error' : 'passed' }))

  test('one case that the vendor failed is left out, as in an experiment, and the result says so', async () => {
    const { code, stdout } = await gate(experiment(NAMES), losing(1))
    expect([code, stdout]).toEqual([0, expect.stringMatching(/7\/7 → 7\/7.*leave out 1 execution/s)])
  })

  test.for([
    ['more cases than a side may lack', NAMES, losing(2)],
    ['the only case', ['a'], losing(1, ['a'])],
    ['the only case that BEFORE has', ['a'], losing(1)],
  ])('it is inconclusive if the vendor failed %s', async ([, names, after]) => {
    expect(await gate(experiment(names), after)).toMatchObject(fails(/AFTER reached no verdict/))
  })
})

test('a regression says which part of the prompt grew', async () => {
  const searching = (tokens) => {
    const prompt_parts = [
      { kind: 'system', tokens: 200 },
      { kind: 'tool_result', name: 'search', tokens },
    ]
    return [once('a', call(200 + tokens, 0, { prompt_parts }))]
  }
  expect(await gate(searching(100), searching(24_100))).toMatchObject(fails(/search \+24,000 tokens/))
})

describe('what AFTER did not check does not pass', () => {
  const CEILING = ['--max-suite-usd', '1']
  const scored = (cases) =>
    saved([abTest(dataset(12, { a: (n) => (n < cases ? { scores: { quality: n / 12 } } : {}) }))])

  test('a test that threw before its first call', async () => {
    const before = saved([once('a', call(10)), once('b', call(10))])
    const after = saved([once('a', call(10))], { tests_failed: 1 })
    expect(await diffOf(before, after)).toMatchObject(fails(/1 test failed in AFTER before any call/))
  })

  test.for([0, 3])('a score that only %i of 12 cases still have', async (cases) => {
    const result = await diffOf(scored(12), scored(cases))
    expect(result).toMatchObject(fails(/lacks most or all of a score/))
    expect(result.stdout).not.toMatch(/0\.458 → 0\.083/)
  })

  test('a merge of filtered runs, with no BEFORE to show that it is whole', async () => {
    const merged = saved([once('a', call(10))], { filtered: true, filtered_by: ['selection'], merged_from: ['x', 'y'] })
    expect(await diffOf(undefined, merged, ...CEILING, '--optional-before')).toMatchObject(fails(/only part of it/))
  })

  test('a reported cost above the ceiling', async () => {
    const dear = saved([once('a', call(10, 0, { reported_cost_usd: 5 }))])
    expect(await diffOf(dear, dear, ...CEILING, '--allow-unknown')).toMatchObject({ code: 1 })
  })

  test('a filtered run below the ceiling', async () => {
    const part = saved([once('a', call(10))], { filtered: true, filtered_by: ['selection'] })
    expect(await diffOf(undefined, part, ...CEILING, '--optional-before')).toMatchObject(fails(/only part of it/))
  })
})

const scoredTest = (name, quality, more = {}) =>
  rawTest(name, [execution([call(1000)], { scores: { quality }, ...more })])
const numbered = (count, make) => Array.from({ length: count }, (_, n) => make(n))

test.for([4, 5])(
  'the scores of %i tests that fall from 0.95 to 0 are a regression, also among others',
  async (count) => {
    const others = numbered(20, (n) => once(`other ${n}`, call(10)))
    const tests = (quality) => [...numbered(count, (n) => scoredTest(`test ${n}`, quality)), ...others]
    expect(await gate(tests(0.95), tests(0))).toMatchObject(fails(/all tests in both runs: the score quality fell/))
  },
)

test('a score where lower is better regresses when it rises', async () => {
  const run = (invented) => [
    abTest(dataset(10, { a: () => ({ scores: { invented }, lower_is_better: ['invented'] }) })),
  ]
  expect(await gate(run(0.07), run(0.52))).toMatchObject(fails(/10 cases got worse.*the score invented rose/s))
  expect(await gate(run(0.52), run(0.07))).toMatchObject(PASSES)
})

test('a loss that luck explains among many comparisons says what it would have needed', async () => {
  const side = (loss) => (n) => ({ scores: { quality: 0.5 + (loss === undefined ? 0 : Math.sin(n) / 10 - loss) } })
  const run = (first, other) => numbered(10, (n) => abTest(dataset(12, { a: n === 0 ? first : other }), {}, `e${n}`))
  expect(await gate(run(side(), side()), run(side(0.06), side(0)))).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/p = 0\.0223.*a loss counts if p is below 0\.0025 in one test/s),
  })
})

describe('an edit that breaks four cases and mends four', () => {
  const run = (fails) => [abTest(dataset(12, { a: (n) => ({ classification: fails(n) ? 'failed' : 'passed' }) }))]
  const runs = [run((n) => n < 4), run((n) => n >= 8)]

  test.for([[[]], [['--format', 'markdown']]])('names them with %j', async ([flags]) => {
    const { code, stdout } = await gate(...runs, flags)
    expect([code, stdout]).toEqual([0, expect.stringContaining('No regression, although 4 cases got worse')])
    expect(stdout).toMatch(/4 cases got worse.*case 8\W+passed\W+failed.*4 cases got better.*case 0\W+failed\W+passed/s)
  })

  test('lists them in JSON', async () => {
    const { changed_cases } = JSON.parse((await gate(...runs, ['--json'])).stdout)
    expect(changed_cases).toHaveLength(8)
    expect(changed_cases[0]).toEqual({
      test: 'a.test.ts > experiment',
      side: 'a',
      case: 'case 8',
      before: { passed: 1, failed: 0, scores: {} },
      after: { passed: 0, failed: 1, scores: {} },
      worse: true,
    })
  })
})

describe('a part of AFTER that never arrived', () => {
  const [whole, part] = [saved([once('a', call(10)), once('b', call(10))]), [once('a', call(10))]]
  const shard = { filtered: true, filtered_by: ['shard'] }
  const selection = { filtered: true, filtered_by: ['selection'] }

  test.for([
    ['a merge without one shard', { ...shard, merged_from: ['x', 'y'] }],
    ['the only shard that was there to merge', { ...shard, shard: { index: 1, count: 2 } }],
    ['a merge of jobs that chose their tests', { ...selection, merged_from: ['x', 'y'] }],
  ])('is inconclusive in %s', async ([, run]) => {
    expect(await diffOf(whole, saved(part, run))).toMatchObject(fails(/lacks a shard or a job.*Inconclusive/s))
  })

  test('is no doubt under a filter, or between the same shard of two commits', async () => {
    expect(await diffOf(whole, saved(part, selection))).toMatchObject(PASSES)
    expect(await diffOf(saved(part, shard), saved(part, shard))).toMatchObject(PASSES)
  })
})

describe('a renamed', () => {
  const steady = once('steady', call(1000))
  const cases = (prefix, tokens) => abTest(numbered(5, (n) => trial('a', `${prefix} ${n}`, { tokens })))

  test.for([
    ['test that costs 32 times more', once('old', call(1000)), once('new', call(32_000)), /uses more/],
    ['test that scores less', scoredTest('old', 0.9), scoredTest('new', 0.2), /has a worse "quality"/],
    [
      'side that fails',
      abTest([trial('old')]),
      abTest([trial('new', undefined, { classification: 'failed' })]),
      /pass rate/,
    ],
    ['set of cases that costs more', cases('old', 1000), cases('new', 5000), /uses more/],
  ])('%s is inconclusive, unless it is allowed', async ([, before, after, cause]) => {
    const runs = [
      [steady, before],
      [steady, after],
    ]
    expect(await gate(...runs, ['--optional-before', '--allow-unknown'])).toMatchObject(fails(cause))
    expect(await gate(...runs, ['--allow-replaced'])).toMatchObject(PASSES)
  })

  test.for([
    ['whose new model has no price', call(1000, 0, { model: 'dear' }), /may use more \(dear: no price/],
    ['whose call has no usage', call(null, null), /may use more \(a call has no final counts/],
  ])('test %s is inconclusive, unless either is allowed', async ([, record, cause]) => {
    const runs = [
      [steady, once('old', call(1000))],
      [steady, once('new', record)],
    ]
    expect(await gate(...runs)).toMatchObject(fails(cause))
    expect(await gate(...runs, ['--allow-unknown'])).toMatchObject(PASSES)
    expect(await gate(...runs, ['--allow-replaced'])).toMatchObject(PASSES)
  })

  test('test that uses the same passes without prices', async () => {
    const runs = ['old', 'new'].map((name) => [steady, once(name, call(1000))])
    expect(await gate(...runs, [], null)).toMatchObject(PASSES)
  })

  test('test that does the same passes', async () => {
    expect(await gate([steady, scoredTest('old', 0.9)], [steady, scoredTest('new', 0.9)])).toMatchObject(PASSES)
  })
})

describe('beside a dear judge', () => {
  const judge = (tokens) => [{ name: 'judge', role: 'judge', records: [call(tokens)], children: [] }]
  const judged = (agent, judges = 100_000) => [rawTest('a', [execution([call(agent)], { children: judge(judges) })])]

  test('an agent that grows is a regression', async () => {
    expect(await gate(judged(1000), judged(5000))).toMatchObject(fails(/grew.*without judges/))
    expect(await gate(judged(1000), judged(1050))).toMatchObject(PASSES)
  })

  test('a judge that grows is one too, and is named', async () => {
    expect(await gate(judged(1000), judged(1000, 150_000))).toMatchObject(fails(/grew.*with judges/))
  })

  test('a test that now passes, and so gets to its judge, is none', async () => {
    const failed = [rawTest('a', [execution([call(1000)], { classification: 'failed' })])]
    expect(await gate(failed, judged(1000))).toMatchObject(PASSES)
  })

  test('one mended case excuses only its own judging', async () => {
    const cases = (factsOf) => [abTest(dataset(40, { only: factsOf }))]
    const before = cases((n) => (n === 0 ? { classification: 'failed' } : { children: judge(1000) }))
    const mended = (tokens) => cases((n) => ({ children: judge(n === 0 ? 90_000 : tokens) }))
    expect(await gate(before, mended(1000))).toMatchObject(PASSES)
    expect(await gate(before, mended(30_000))).toMatchObject(fails(/grew.*with judges/))
  })

  const tenTimes = (tokens, firstFacts = () => undefined) => {
    const each = (_, at) =>
      execution([call(1000)], { repetition: at + 1, ...(firstFacts(at) ?? { children: judge(tokens) }) })
    return [rawTest('a', Array.from({ length: 10 }, each))]
  }

  test.for([
    ['the vendor turned one away', (at) => (at === 0 ? { classification: 'infra_error' } : undefined)],
    ['half of them failed early', (at) => (at < 5 ? { classification: 'failed' } : undefined)],
  ])('repetitions that were judged in both runs are compared, although %s', async ([, factsOf]) => {
    const before = tenTimes(10_000, factsOf)
    expect(await gate(before, tenTimes(10_000))).toMatchObject(PASSES)
    expect(await gate(before, tenTimes(300_000))).toMatchObject(fails(/grew.*with judges/))
  })

  test('cases that begin to fail early hide no growth of the judge in the others', async () => {
    const flaky = (bad, tokens) => {
      const factsOf = (n) => (n % 4 === bad ? { classification: 'failed' } : { children: judge(tokens) })
      return [abTest(dataset(40, { only: factsOf }))]
    }
    expect(await gate(flaky(0, 100_000), flaky(1, 100_000))).toMatchObject(PASSES)
    const grown = await gate(flaky(0, 100_000), flaky(1, 150_000))
    expect(grown).toMatchObject(fails(/grew.*with judges/))
    expect(grown.output).not.toContain('within noise')
  })

  const failing = (count) => (at) => (at < count ? { classification: 'failed' } : undefined)

  test('nor do repetitions that fail early in both runs', async () => {
    expect(await gate(tenTimes(10_000, failing(3)), tenTimes(20_000, failing(3)))).toMatchObject(fails(/with judges/))
  })

  test('one judged repetition in each run is not held to the threshold alone', async () => {
    expect(await gate(tenTimes(10_000, failing(9)), tenTimes(12_000, failing(9)))).toMatchObject(PASSES)
  })

  test('unless both runs replayed it', async () => {
    const replayed = (tokens) => JSON.parse(JSON.stringify(tenTimes(tokens, failing(9))).replaceAll('live', 'replay'))
    expect(await gate(replayed(10_000), replayed(12_000))).toMatchObject(fails(/with judges/))
  })

  test('cases that were judged in only one run do not count as unchanged', async () => {
    const flaky = (bad, tokens) => {
      const factsOf = (n) => (bad.includes(n) ? { classification: 'failed' } : { children: judge(tokens) })
      return [abTest(dataset(8, { only: factsOf }))]
    }
    expect(await gate(flaky([0, 1], 100_000), flaky([2, 3], 100_000))).toMatchObject(PASSES)
    expect(await gate(flaky([0, 1], 100_000), flaky([2, 3], 500_000))).toMatchObject(fails(/grew.*with judges/))
  })

  test.for([3, 9])('%i early failures hide no growth of a test without a judge', async (count) => {
    const suite = (tokens) => [...tenTimes(100_000, failing(count)), trials('plain', 10, tokens)]
    expect(await gate(suite(1000), suite(1050))).toMatchObject(PASSES)
    expect(await gate(suite(1000), suite(2000))).toMatchObject(fails(/plain: tokens grew.*\(prompts \+1,000 tokens\)/))
  })

  test.for([
    ['AFTER, whose test now gets to its judge', { classification: 'failed' }, [call(1000)], [call(1000), call(null)]],
    ['BEFORE, whose agent seems to grow', { children: judge(100_000) }, [call(1000), call(null)], [call(5000)]],
  ])('a call without counts is inconclusive in %s', async ([, facts, earlier, later]) => {
    const runs = [execution(earlier, facts), execution(later, { children: judge(100_000) })].map((each) => [
      rawTest('a', [each]),
    ])
    expect(await gate(...runs)).toMatchObject(fails(/Inconclusive/))
    expect(await gate(...runs, ['--allow-unknown'])).toMatchObject({ code: 0 })
  })

  test('a mended repetition does not excuse the judging of those that passed without a judge', async () => {
    const before = tenTimes(0, (at) => failing(1)(at) ?? {})
    expect(await gate(before, tenTimes(10_000))).toMatchObject(fails(/grew.*with judges/))
  })

  test('an attempt that failed and was retried excuses no judging', async () => {
    const attempts = [
      execution([call(10)], { classification: 'failed' }),
      execution([call(1000)], { attempt: 2, children: judge(10_000) }),
    ]
    const after = [rawTest('a', [execution([call(1000)], { children: judge(300_000) })])]
    expect(await gate([rawTest('a', attempts)], after)).toMatchObject(fails(/grew.*with judges/))
  })

  test('growth that shows only over all tests is a regression', async () => {
    const suite = (factor) =>
      Array.from({ length: 30 }, (_, n) => {
        const sizes = [400, 1000, 1600].map((size) => size * factor + n)
        const each = (size, at) => execution([call(size)], { repetition: at + 1, children: judge(100_000) })
        return rawTest(`test ${n}`, sizes.map(each))
      })
    expect(await gate(suite(1), suite(1.5))).toMatchObject(fails(/all tests in both runs.*without judges/))
  })
})

describe('--allow-replaced', () => {
  const scored = (factsOf) => [abTest(dataset(40, { only: factsOf }))]
  const before = scored(() => ({ scores: { quality: 0.9 } }))

  test('accepts a score that was renamed', async () => {
    const after = scored(() => ({ scores: { merit: 0.9 } }))
    expect(await gate(before, after, ['--allow-replaced'])).toMatchObject({ code: 0 })
  })

  test.for([12, 24, 40])('does not accept a judge that gave null in %i of 40 cases', async (nulls) => {
    const after = scored((n) => (n < nulls ? { ungraded: ['quality'] } : { scores: { quality: 0.9 } }))
    expect(await gate(before, after, ['--allow-replaced'])).toMatchObject({ code: 1 })
  })
})

test('a test that has moved to another file is compared with itself', async () => {
  const moved = (test) => ({ ...test, id: test.id.replace('a.test.ts', 'b.test.ts'), file: 'b.test.ts' })
  const before = [trials('a', 10), ...Array.from({ length: 20 }, (_, n) => trials(`steady ${n}`, 10))]
  expect(await gate(before, before.map(moved))).toMatchObject(PASSES)
  const broken = [trials('a', 2), ...before.slice(1)].map(moved)
  expect(await gate(before, broken, ['--optional-before'])).toMatchObject(fails(/b\.test\.ts > a: the pass rate fell/))
})

test('under another judge the scores are not compared', async () => {
  const run = (model, quality) => {
    const children = [{ name: 'judge', role: 'judge', records: [call(10, 0, { model })], children: [] }]
    return [abTest(dataset(12, { a: () => ({ scores: { quality }, children }) }))]
  }
  const result = await gate(run('m', 0.9), run('big', 0.5), [], dearer)
  expect(result).toMatchObject(
    fails(/the judge changed from m to big in .*, so the scores cannot be compared.*Inconclusive/s),
  )
  expect(result.stdout).not.toMatch(/fell|got worse/)
  expect(await gate(run('big', 0.9), run('m', 0.5), ['--allow-replaced'], dearer)).toMatchObject({ code: 0 })
})

test('the cost of a run that lacked a recording is unknown', async () => {
  const failure = { kind: 'replay_miss', name: 'replay', location: null }
  const missed = [rawTest('a', [execution([], { classification: 'failed', failure })])]
  const { stdout } = await gate([once('a', call(1000))], missed, ['--format', 'markdown'])
  expect(stdout).toMatch(/\| after \|.* \? \|\n/)
})

test('repetitions that the vendor failed are inconclusive where they could hide a loss', async () => {
  const lacking = (count) => [
    rawTest(
      'a',
      numbered(20, (n) =>
        execution([call(10)], { repetition: n + 1, classification: n < count ? 'infra_error' : 'passed' }),
      ),
    ),
  ]
  expect(await gate(lacking(0), lacking(3))).toMatchObject(PASSES)
  expect(await gate(lacking(0), lacking(8))).toMatchObject(fails(/lacks enough results to hide a loss/))
})

describe('live tokens', () => {
  const repeated = (inputs, facts = {}) => [
    rawTest(
      'a',
      inputs.map((input, at) => execution([call(input, 0, facts)], { repetition: at + 1 })),
    ),
  ]
  const [before, after] = [
    [1000, 3000, 1100],
    [3100, 2900, 1000],
  ]

  test('that vary as much between repetitions are within noise', async () => {
    expect(await gate(repeated(before), repeated(after))).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('within noise'),
    })
  })

  test('have no such excuse in replay', async () => {
    const replayed = { origin: 'replay' }
    expect(await gate(repeated(before, replayed), repeated(after, replayed))).toMatchObject(fails(/tokens grew/))
  })

  test('regress in one case of ten, where its repetitions agree', async () => {
    const run = (first) => [
      abTest(
        dataset(10, {
          a: (n) => [1, 2].map((repetition) => ({ repetition, tokens: (n ? 1000 : first) + repetition })),
        }),
      ),
    ]
    expect(await gate(run(1000), run(20_000))).toMatchObject(fails(/tokens grew/))
  })
})

test('a comment fits GitHub’s limit, whatever the names', async () => {
  const run = (input, quality) => [
    ...numbered(40, (n) => rawTest(`${'<'.repeat(3000)} ${n}`, [execution([call(input)], { scores: { quality } })])),
    ...numbered(40, (n) => once(`${'&'.repeat(3000)} ${input} ${n}`, call(1))),
  ]
  const { stdout } = await gate(run(10, 1), run(100, 0), ['--format', 'markdown'])
  expect([stdout.length < 61_000, stdout]).toEqual([
    true,
    expect.stringMatching(/^### Regressions.*tokens grew.*too long for a comment/s),
  ])
})

test('a child on stdio that calls nothing has no row', async () => {
  const app = projectOf('diff/idle-children.js', (await vendor()).env)
  succeeded(await app.run())
  const { stdout } = await app.cli('diff', '.quickstarted/evidence.json', '.quickstarted/evidence.json', '--json')
  expect(JSON.parse(stdout).tests.map(({ id, side }) => [id, side])).toEqual([
    ['a.test.js > asks', null],
    ['a.test.js > experiment', 'only'],
  ])
})

test.for([
  ['audio', { media: { audio_input: 500 } }],
  ['a region', { region: 'eu' }],
  ['another vendor', { vendor: 'azure' }],
])('without rates, the same tokens with %s may cost more', async ([, facts]) => {
  const run = (more) => saved([trials('a', 10, 1000, { vendor: 'openai', ...more })], {}, null)
  const app = project({ 'before.json': run(), 'after.json': run(facts) })
  expect(await app.cli('diff', 'before.json', 'after.json', '--fail-on-regression')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('m: no price'),
  })
})

describe('a flex call without its rate, whose estimate is too high,', () => {
  const run = (facts) => saved([trials('a', 10, 1000, facts)])
  const flex = run({ service_tier: 'flex' })

  test('does not rule out that a plain call is dearer', async () => {
    expect(await diffOf(flex, run())).toMatchObject({ code: 1, stdout: expect.stringContaining('no tiers.flex rate') })
  })

  test('is no dearer than itself', async () => {
    expect((await diffOf(flex, flex)).code).toBe(0)
  })

  test('counts in full against the ceiling', async () => {
    expect(await diffOf(flex, flex, '--max-suite-usd', '0.009', '--allow-unknown')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('over its ceiling'),
    })
  })

  test('is marked so in the parts of explain', async () => {
    const { stdout } = await project({ 'run.json': flex }).cli('explain', 'run.json')
    expect(stdout).toMatch(/prompts without a breakdown .*\(partial, too high\)/)
  })
})
