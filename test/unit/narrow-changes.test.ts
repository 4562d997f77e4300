import { expect, test } from 'vitest'
import { joinTests } from '../../src/evidence/merge-tests.js'
import { abTest, compared, dataset } from '../support/experiment.js'
import { FULL_SIZE, report, seeded } from '../support/simulation.js'

const CASES = 400
const RUNS = FULL_SIZE ? 500 : 40
const names = (from, to) => Array.from({ length: to - from }, (_, at) => `case ${from + at}`)
const settingsFor = (reached) => ({
  changes: { old: ['P=old'], new: ['P=new'] },
  unreached: { 'P=new': names(reached, CASES) },
})
const passing = (passes, tokens) => ({ tokens, classification: passes ? 'passed' : 'failed' })

/** How often the cheaper side is chosen, if it loses `loss` on the cases that it reaches, where the old one passes 98%. */
function chosen(reached, loss, settings = settingsFor(reached)) {
  const random = seeded(`${reached} ${loss}`)
  const sideOf = (rate, tokens) => (n) => passing(n >= reached || random() < rate, tokens)
  const comparisons = Array.from({ length: RUNS }, () =>
    compared(dataset(CASES, { old: sideOf(0.98, 1000), new: sideOf(0.98 - loss, 500) }), settings),
  )
  const shareOf = (holds) => comparisons.filter(holds).length / RUNS
  const shares = {
    recommended: shareOf(({ recommended }) => recommended === 'new'),
    bet: shareOf(({ best_bet }) => best_bet.side === 'new'),
  }
  report({ reached, loss, held: 'unreached' in settings, ...shares })
  return shares
}

test('a change that breaks a third of its few cases is not chosen, though it is within the margin over all', () => {
  expect(chosen(20, 0.33, {}).recommended).toBeGreaterThan(0.9)
  const { recommended, bet } = chosen(20, 0.33)
  expect(recommended).toBe(0)
  expect(bet).toBeLessThan(0.1)
})

test('a harmless one is the bet on few cases, and proved on many', () => {
  expect(chosen(20, 0).bet).toBeGreaterThan(0.85)
  expect(chosen(190, 0).recommended).toBeGreaterThan(0.6)
})

test('a loss in a score counts too, but not a score that only other cases give', () => {
  const scored = (from, to, value, tokens) => (n) => ({
    tokens,
    scores: n >= from && n < to ? { tone: value } : undefined,
  })
  const worse = compared(dataset(CASES, { old: scored(0, 4, 0.9, 1000), new: scored(0, 4, 0.6, 500) }), settingsFor(4))
  expect(worse.sides.new.failed_gates).toEqual([
    'is 0.30 behind the baseline in tone on the 4 cases that P=new reaches',
  ])
  const others = dataset(CASES, { old: scored(150, CASES, 0.9, 1000), new: scored(150, CASES, 0.9, 500) })
  expect(compared(others, settingsFor(150)).recommended).toBe('new')
})

test('a side that a search left before any such case is no bet', () => {
  const ran = dataset(CASES, { old: () => ({}), new: (n) => (n < 3 ? [] : { tokens: 500 }) })
  const { best_bet, sides } = compared(ran, { ...settingsFor(3), stop_early: {}, ended: 'settled' })
  expect(best_bet.side).toBe('old')
  expect(sides.new.failed_gates).toEqual(['has no result to compare on a case that P=new reaches'])
})

test('a merge keeps what each run left alone', () => {
  const part = (cases) => abTest([], { unreached: { 'P=new': cases } })
  expect(joinTests(part(['a', 'b']), part(['b', 'c'])).experiment.unreached).toEqual({ 'P=new': ['a', 'b', 'c'] })
})
