import { expect, test } from 'vitest'
import { compared, dataset } from '../support/experiment.js'
import { FULL_SIZE, report, seeded } from '../support/simulation.js'

const CASES = 400
const RUNS = FULL_SIZE ? 500 : 20
const names = (from, to) => Array.from({ length: to - from }, (_, at) => `case ${from + at}`)
const settingsFor = (reached, changes = { old: ['P=old'], new: ['P=new'] }) => ({
  changes,
  reach: { P: { met: names(0, reached), left: names(reached, CASES) } },
})
const passing = (passes, tokens) => ({ tokens, classification: passes ? 'passed' : 'failed' })
const SEARCHED = { stop_early: {}, ended: 'settled' }

/** How often the cheaper side is chosen, by what the two pass of the cases that the change reaches. */
function chosen(reached, [oldRate, newRate], settings = settingsFor(reached)) {
  const random = seeded(`${reached} ${oldRate} ${newRate}`)
  const sideOf = (rate, tokens) => (n) => passing(n >= reached || random() < rate, tokens)
  const comparisons = Array.from({ length: RUNS }, () =>
    compared(dataset(CASES, { old: sideOf(oldRate, 1000), new: sideOf(newRate, 500) }), settings),
  )
  const shareOf = (holds) => comparisons.filter(holds).length / RUNS
  const shares = {
    recommended: shareOf(({ recommended }) => recommended === 'new'),
    bet: shareOf(({ best_bet }) => best_bet.side === 'new'),
  }
  report({ reached, oldRate, newRate, held: 'reach' in settings, ...shares })
  return shares
}

test('a change that breaks many of its few cases is not chosen, though it is within the margin over all', () => {
  expect(chosen(15, [0.95, 0.6], {}).recommended).toBeGreaterThan(0.9)
  const { recommended, bet } = chosen(15, [0.95, 0.6])
  expect(recommended).toBe(0)
  expect(bet).toBeLessThan(0.15)
})

test('a harmless one is mostly the bet on few cases, and proved on many', () => {
  expect(chosen(15, [0.95, 0.95]).bet).toBeGreaterThan(0.7)
  expect(chosen(15, [0.7, 0.7]).bet).toBeGreaterThan(0.5)
  expect(chosen(190, [0.98, 0.98]).recommended).toBeGreaterThan(0.6)
})

test('a loss in a score counts too, but not a score that only other cases give', () => {
  const scored = (from, to, tone, tokens) => (n) => ({ tokens, scores: n >= from && n < to ? { tone } : undefined })
  const worse = compared(dataset(CASES, { old: scored(0, 4, 0.9, 1000), new: scored(0, 4, 0.6, 500) }), settingsFor(4))
  expect(worse.sides.new.failed_gates).toEqual(['is 0.30 behind "old" in tone on the 4 cases that P reaches'])
  const others = dataset(CASES, { old: scored(150, CASES, 0.9, 1000), new: scored(150, CASES, 0.9, 500) })
  expect(compared(others, settingsFor(150)).recommended).toBe('new')
})

test('it is not blamed for what another factor breaks', () => {
  const changes = { old: [], narrow: ['P=new'], broad: ['Q=new'], both: ['P=new', 'Q=new'] }
  const [right, wrong] = [() => ({}), (n) => passing(n >= 5)]
  const { sides } = compared(
    dataset(CASES, { old: right, narrow: right, broad: wrong, both: wrong }),
    settingsFor(8, changes),
  )
  expect(Object.values(sides).flatMap((side) => side.failed_gates)).toEqual([])
})

test('a side that a search left before any such case is no bet', () => {
  const ran = dataset(CASES, { old: () => ({}), new: (n) => (n < 3 ? [] : { tokens: 500 }) })
  const { best_bet, sides } = compared(ran, { ...settingsFor(3), ...SEARCHED })
  expect(best_bet.side).toBe('old')
  expect(sides.new.failed_gates).toEqual(['was not compared on enough of the 3 cases that P reaches; run those alone'])
})

test.for([
  [0, 'new'],
  [3, 'old'],
])('where it left the baseline before them, a side that fails %i of 6 makes %s the bet', ([failures, bet]) => {
  const ran = dataset(CASES, { old: (n) => (n < 6 ? [] : {}), new: (n) => passing(n >= failures, 500) })
  expect(compared(ran, { ...settingsFor(6), ...SEARCHED }).best_bet.side).toBe(bet)
})

const OUTAGE = { classification: 'infra_error', missing: 'vendor' }

test.for([
  ['all of its own', () => ({}), () => OUTAGE, 'old'],
  ['half of its own', () => ({}), (n) => (n < 3 ? OUTAGE : {}), 'old'],
  ['one of its own', () => ({}), (n) => (n < 1 ? OUTAGE : {}), 'new'],
  ['the baseline’s, where it fails', () => OUTAGE, () => passing(false), 'old'],
  ['the baseline’s, where it passes', () => OUTAGE, () => ({}), 'new'],
])('results that are missing there do not speak for a new value: %s', ([, before, after, bet]) => {
  const sideOf = (reached, tokens) => (n) => ({ ...(n < 6 && reached(n)), tokens })
  const ran = dataset(CASES, { old: sideOf(before, 1000), new: sideOf(after, 500) })
  expect(compared(ran, settingsFor(6)).best_bet.side).toBe(bet)
})

test.for([
  ['is behind in a score', (n) => ({ scores: { tone: n < 6 ? 0.5 : 0.9 } })],
  ['has no price', () => ({ scores: { tone: 0.9 }, record: { model: 'unknown', requested_model: 'unknown' } })],
])('a baseline that is behind there stays the bet, without a proof, if the other side %s', ([, other]) => {
  const old = (n) => ({ ...passing(n >= 2), scores: { tone: 0.9 } })
  const { best_bet, recommended, reason } = compared(dataset(CASES, { old, new: other }), settingsFor(6))
  expect([best_bet?.side, recommended]).toEqual(['old', null])
  expect(reason).toContain('"old" is 0.33 behind "new" in success rate on the 6 cases that P reaches')
})

test('copies of a test count once, and tests that no swap met not at all', () => {
  const copying = (passes) => (n) => (n < 300 ? { ...passing(passes), input_digest: `${n % 3}` } : {})
  expect(
    compared(dataset(CASES, { old: copying(true), new: copying(false) }), settingsFor(300)).sides.new,
  ).toMatchObject({ failed_gates: ['is 1.00 behind "old" in success rate on the 3 cases that P reaches'] })
  const touching = (failures) => (n) => (n < 20 ? passing(n >= failures) : { untouched: true })
  const { sides } = compared(dataset(CASES, { old: touching(2), new: touching(0) }), settingsFor(20))
  expect(sides.old.failed_gates).toEqual([])
})
