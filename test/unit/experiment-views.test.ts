import { expect, test } from 'vitest'
import { toMarkdown, toTerminal } from '../../src/views/document.js'
import { choiceOf } from '../../src/views/experiment/advice.js'
import { comparisonBlocks } from '../../src/views/experiment/blocks.js'
import { experimentProgress } from '../../src/views/experiment/progress.js'
import { call } from '../support/evidence.js'
import { abTest, built, compared, dataset } from '../support/experiment.js'
import { sequence } from '../support/search.js'

/** Cases differ a lot, and sides only by `offset` and a little noise. */
const graded =
  (offset, tokens, more = {}) =>
  (n) => ({ tokens, scores: { quality: 0.3 + (n % 7) / 14 + offset + Math.sin(n * tokens) / 100 }, ...more })
const printed = (executions, settings?, most = 6) => toTerminal(comparisonBlocks(built(executions, settings), most))
const rowOf = (text, side) => text.split('\n').find((line) => line.startsWith(`  ${side} `))
const searched = (cases) => ({ cases: sequence(cases, (n) => `case ${n}`), stop_early: {}, ended: 'settled' })

test('with nothing proved, the bet comes first, with what it saves and what more certainty costs', () => {
  const executions = dataset(16, { usual: graded(0, 4000), top: graded(0.01, 8000), cheap: graded(0, 1000) })
  const lines = printed(executions).split('\n')
  expect(lines.slice(2, 6)).toEqual([
    expect.stringMatching(/^ {2}best bet: "cheap", \d\d% likely to be within 0.05 of the best; this is no proof$/),
    '    it costs 75% less than "usual", the baseline, and 88% less than "top", the leader',
    expect.stringMatching(/^ {4}about \$0\.\d+ more, for \d+ executions on further cases, would make that 9\d%/),
    expect.stringMatching(/^ {2}no recommendation: /),
  ])
  expect(choiceOf(compared(executions))).toMatchObject({ kind: 'bet', side: 'cheap' })
  expect(toMarkdown(comparisonBlocks(built(executions)))).toContain('- best bet: "cheap"')
})

test('a bet that more cases would not make sure says so', () => {
  const text = printed(dataset(20, { dear: graded(0, 4000), cheap: graded(0, 1000) }), { margin: 0 })
  expect(text).toMatch(/likely to be the best.*\n.*\n {4}even many times as many cases/)
})

test('it does not say so beside the number of cases that would settle it', () => {
  const text = printed(dataset(3, { dear: graded(0, 4000), cheap: graded(0, 1000) }))
  expect(text).toContain('more cases would settle it')
  expect(text).not.toContain('even many times as many cases')
})

test('no two columns of the differing cases have the same heading', () => {
  const [large, small] = ['large', 'small'].map((model) => `model=${model}, prompt=step by step`)
  const executions = dataset(10, { [large]: graded(0.1, 4000), [small]: graded(0, 1000) })
  const headingsIn = (settings) => rowOf(printed(executions, settings), 'cases that differ').split(/ {2,}/).slice(2)
  const factors = {
    [large]: { model: 'large', prompt: 'step by step' },
    [small]: { model: 'small', prompt: 'step by step' },
  }
  expect(headingsIn({})).toEqual([large, small])
  expect(headingsIn({ factors })).toEqual(['large, step by step', 'small, step by step'])
})

test('a cheaper side than the recommended one that is a good bet is named beside it', () => {
  const text = printed(dataset(100, { dear: graded(0, 4000), cheap: graded(-0.035, 1000) }))
  expect(text).toMatch(/recommended: "dear".*\n {2}best bet: "cheap"/s)
})

test('the interval that decided is shown where the 95% one lies inside the margin', () => {
  const text = printed(dataset(20, { dear: graded(0, 4000), cheap: graded(0, 1000) }))
  expect(text).toMatch(/quality: [-+]?0\.00\d \(95%: -0\.00\d to \+0\.00\d\)/)
  const [, low] = /a proof needs its interval to stay above -0.05\n {4}cheap over dear, .*\((\S+) to/.exec(text)
  expect(Number(low)).toBeLessThan(-0.05)
})

test('among many sides, the baseline, the bet and the frontier are never hidden', () => {
  const dear = Object.fromEntries(sequence(10, (at) => [`dear ${at}`, graded(0.1 - at / 1000, 9000 + at)]))
  const sides = { old: graded(-0.25, 5000), ...dear, buy: graded(0.085, 900), tiny: graded(-0.2, 10) }
  const text = printed(dataset(40, sides), {}, 3)
  expect(rowOf(text, 'old')).toContain('(baseline)')
  expect(rowOf(text, 'buy')).toMatch(/\(best bet\).* yes$/)
  expect(rowOf(text, 'tiny')).toMatch(/ yes$/)
  expect(text).toMatch(/and \d+ more sides, none of them on the frontier/)
})

test('a side that ran only the easy cases gets a mean that compares, and says on how many it rests', () => {
  const quality = (offset) => (n) => ({ scores: { quality: (n < 10 ? 0.9 : 0.5) + offset } })
  const executions = [...dataset(40, { whole: quality(0) }), ...dataset(10, { cut: quality(-0.2) })]
  expect(rowOf(printed(executions, searched(40)), 'cut')).toMatch(/cut +10 +10\/10 +0\.400 /)
})

test.for([
  ['passed', / 8\/8 +\d+% +\d+% to 100% /],
  ['failed', / 0\/8 +\d+% +0% to \d+% /],
])('the interval of a side that %s all its few cases reaches the end of the scale', ([classification, row]) => {
  const other = classification === 'passed' ? 'failed' : 'passed'
  const whole = (n) => ({ classification: n < 8 || n % 2 ? classification : other })
  const executions = [...dataset(40, { whole }), ...dataset(8, { cut: () => ({ classification }) })]
  expect(rowOf(printed(executions, searched(40)), 'cut')).toMatch(row)
})

test.for([
  ['m', / 800 +\$0\.00080 +\$0\.00080 /],
  ['unlisted', / 800 +unknown +- /],
])('a side that ran only the short cases does not look cheap in any column: %s', ([model, row]) => {
  const using = (factor) => (n) => ({ tokens: factor * (n < 10 ? 100 : 500), record: { model } })
  const text = printed([...dataset(40, { whole: using(1) }), ...dataset(10, { cut: using(2) })], searched(40))
  expect(rowOf(text, 'whole')).toContain(' 400 ')
  expect(rowOf(text, 'cut')).toMatch(row)
})

test('a verdict on a part of the cases says so', () => {
  const executions = dataset(52, { dear: graded(0, 4000), cheap: graded(0, 1000) })
  const text = printed(executions, searched(200))
  expect(text).toContain('A/B: experiment, 52 of 200 cases')
  expect(text).toMatch(/best bet: .* on 52 of 200 cases/)
  expect(choiceOf(compared(executions, searched(200))).text).toContain('on 52 of 200 cases')
})

test('without prices it says that tokens count', () => {
  const unpriced = { record: { model: 'unlisted' } }
  const text = printed(dataset(20, { a: graded(0, 4000, unpriced), b: graded(0, 1000, unpriced) }), searched(50))
  expect(text).toContain('in tokens it uses 75% less than "a"')
  expect(text).toContain('without prices, the search counted tokens')
})

test('latency is given by its percentiles', () => {
  const timed = (n) => ({ latency_ms: 100 * (n + 1) })
  expect(rowOf(printed(dataset(20, { a: timed, b: timed })), 'b')).toContain('1.0 s, 1.9 s')
})

test("a grid gives each factor's effect", () => {
  const sides = { 'big, 9': graded(0.2, 4000), 'big, 1': graded(0.1, 4000), 'small, 9': graded(0.1, 1000) }
  const all = { ...sides, 'small, 1': graded(0, 1000) }
  const levels = (name) => ({ model: name.split(', ')[0], shots: name.split(', ')[1] })
  const factors = Object.fromEntries(Object.keys(all).map((name) => [name, levels(name)]))
  expect(printed(dataset(20, all), { factors })).toMatch(
    /model, against big: small -0\.10\d at 0\.25×\n {4}shots, against 9: 1 -0\.100 at 1×/,
  )
})

test('with two scores it gives the effect on each that the factors move', () => {
  const scored = (quality, tokens) => () => ({ tokens, scores: { quality, tone: 0.5 } })
  const factors = { big: { model: 'big' }, small: { model: 'small' } }
  const text = printed(dataset(20, { big: scored(0.9, 4000), small: scored(0.5, 1000) }), { factors })
  expect(text.match(/each factor's effect.*\n.*/g)).toEqual([
    expect.stringMatching(/on quality and cost\n.*small -0\.400/),
  ])
})

test('a shaky bet says that max_usd ended the search, and not that more cases would be of no use', () => {
  const executions = dataset(4, { dear: graded(0, 4000), cheap: graded(0, 1000) })
  const text = printed(executions, { ...searched(200), margin: 0, ended: 'max_usd' })
  expect(text).toContain('the limit in dollars ended the search')
})

test('a poor bet says that a better side lacks too many results', () => {
  const lacking = (n) => (n % 3 === 0 ? { ungraded: ['quality'] } : graded(0.2, 4000)(n))
  expect(printed(dataset(30, { good: lacking, poor: graded(-0.2, 1000) }))).toContain(
    '"good" may lead, but lacks too many',
  )
})

test('a score that only a poor side gets is named, with how far ahead the side without it is', () => {
  const rag = (n) => ({ tokens: 1000, scores: { ...graded(-0.2, 1000)(n).scores, recall: 0.9 } })
  const withPlain = (more) => dataset(30, { rag, plain: graded(0.2, 4000, more) })
  const text = printed(withPlain())
  expect(text).toMatch(/"plain" is 0\.(399|40\d) ahead of it in quality, but lacks too many results/)
  expect(text).toContain('"plain" passed 30 executions without the score "recall", so set rankBy')
  expect(compared(withPlain(), { rank_by: 'quality' }).best_bet.side).toBe('plain')
  // A judge that gave null is to be mended, not ranked away.
  expect(printed(withPlain({ ungraded: ['recall'] }))).not.toContain('without the score')
})

test('a mean that lacks some scores says on how many cases it rests, and so does the lead that decides', () => {
  const lacking = (n) => (n % 10 === 0 ? { ungraded: ['quality'] } : graded(0.2, 4000)(n))
  const text = printed(dataset(100, { good: lacking, poor: graded(-0.2, 1000) }))
  expect([rowOf(text, 'good'), rowOf(text, 'poor')]).toEqual([
    expect.stringMatching(/ 90 +100\/100/),
    expect.stringMatching(/ 100 +100\/100/),
  ])
  expect(printed(dataset(100, { good: lacking, near: graded(0.15, 9000) }))).toMatch(
    /good over near, in quality, with missing results at their worst: /,
  )
})

test('the rival that decides is shown, however low its few cases rank it', () => {
  const poor = Object.fromEntries(sequence(6, (at) => [`poor ${at}`, graded(-0.1 - at / 100, 900 - at)]))
  const unlucky = (n) => ({ tokens: 9000, scores: { quality: n % 3 === 0 ? 1 : 0 } })
  const text = printed(
    [...dataset(200, { bet: graded(0, 1000), ...poor }), ...dataset(6, { dear: unlucky })],
    searched(200),
  )
  expect(text).toContain('bet over dear, in quality, on 6 cases: ')
  expect(rowOf(text, 'dear')).toBeDefined()
})

test('1,000 cases, 6 sides and 3 repetitions make a short summary', () => {
  const thrice = (at) => (n) => Array(3).fill(graded(-at / 50, 6000 - at * 1000)(n))
  const text = printed(dataset(1000, Object.fromEntries([0, 1, 2, 3, 4, 5].map((at) => [`side ${at}`, thrice(at)]))))
  expect(text).toContain('recommended: "side 2"')
  expect(text.split('\n').length).toBeLessThan(32)
})

test('progress gives the executions done, the dollars, the bet and the time left', () => {
  const started_at = '2027-01-01T00:00:00.000Z'
  const executions = dataset(22, { a: (n) => ({ started_at, duration_ms: n < 20 ? 1 : null }) })
  const standing = { best_bet: { side: 'a', chance: 0.83 }, spent: 1.5, cost_unit: 'usd' }
  const running = { ...abTest(executions, { planned: 100, stop_early: {} }), standing }
  expect(experimentProgress(running, Date.parse(started_at) + 60_000)).toBe(
    'experiment: 20 of 100 executions, $1.5000 so far, best bet a (83%), up to about 4 min left',
  )
})

test('the mean tokens of a side that ran few cases allow for how long they were, not for how dear', () => {
  // The later cases are as long as the first, but their tokens are output, which costs ten times as much.
  const facts = (n) => ({ record: n < 10 ? call(1000, 0) : call(0, 1000) })
  const text = printed([...dataset(20, { all: facts }), ...dataset(10, { few: facts })], searched(20))
  expect(rowOf(text, 'few')).toMatch(/ 1,000 +\$0\.0055 /)
})

test('what stopping saved allows for a side having run the long cases', () => {
  const facts = (n) => ({ tokens: n < 2 ? 100_000 : 1000 })
  const { saved } = compared([...dataset(40, { all: facts }), ...dataset(4, { few: facts })], searched(40))
  expect(saved.cost_usd).toBeCloseTo(0.036, 4)
})
