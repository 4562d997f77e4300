import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { shuffled as inOrderOfAb } from '../../src/stats/schedule.js'
import { compared, dataset } from '../../test/support/experiment.js'
import { mean, normal, runSearch, sequence, stream, sum } from '../../test/support/search.js'
import { calibrationPlot } from './calibration-plot.js'
import { familyTable, KINDS } from './family.js'
import {
  costsOf,
  grid,
  madeUp,
  priceOf,
  realTable,
  redrawn,
  SHAPES,
  shuffled,
  withCases,
  withDearestAt,
} from './tables.js'

const RUNS = Number(process.env.RUNS ?? 100)
const FIRST_SEED = Number(process.env.FIRST_SEED ?? 1)
const REAL = process.env.TABLES?.split(',') ?? ['gpqa', 'bfcl', 'hotpotqa']
/** Half of the share that AgentOpt's search spends, or less, and the mean score of its pick. */
const AGENTOPT = { gpqa: [0.38, 0.741], bfcl: [0.2, 0.6937], hotpotqa: [0.16, 0.7319] }

const percent = (share) => `${(100 * share).toFixed(1)}%`
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]
const meanOf = (runs, field) => mean(runs.map((run) => Number(run[field])))
/** The mean and its standard error. */
function estimateOf(runs, field, shown = percent) {
  const centre = meanOf(runs, field)
  const variance = mean(runs.map((run) => (Number(run[field]) - centre) ** 2))
  return `${shown(centre)} ± ${shown(Math.sqrt(variance / (runs.length - 1)))}`
}
const rowsOf = (names, rowOf) => Object.fromEntries(names.map((name) => [name, rowOf(name)]))
const seeded = (run, runs = RUNS) => sequence(runs, (at) => run(stream(FIRST_SEED + at)))

function searchOf({ sides, score, usd }, settings = {}, options = {}) {
  const resultOf = (side, at) =>
    score[side][at] === null
      ? { usd: 0, tokens: 0, classification: 'skipped' }
      : { usd: usd[side][at], scores: { quality: score[side][at] } }
  return runSearch({ sides, cases: score[0].length, ...settings }, resultOf, options)
}

/** The comparison's bet at the end of a search, against the table's truth. */
function betOn(table, settings = {}) {
  const { margin = 0.05 } = settings
  const run = searchOf(table, settings)
  const { best_bet, recommended } = run.comparison()
  const { side, chance } = best_bet
  const at = table.sides.indexOf(side)
  const isNear = table.truth.map((score) => score >= Math.max(...table.truth) - margin)
  const costs = costsOf(table)
  const dearness = costs[at] / Math.min(...costs.filter((_, each) => isNear[each]))
  return {
    chance,
    isRight: isNear[at],
    score: table.truth[at],
    dearness,
    share: run.spent / priceOf(table),
    isProved: recommended !== null,
    isFalselyProved: recommended !== null && !isNear[table.sides.indexOf(recommended)],
  }
}

/** Each of the three things that the search promises, in units of what it is allowed. */
const lossOf = ({ isRight, share, dearness }) =>
  Number(!isRight) / 0.1 + share / 0.25 + Math.log(Math.max(1, dearness)) / Math.log(2.5)

function family(kind) {
  const bets = seeded((random) => betOn(familyTable(kind, random)))
  return {
    loss: mean(bets.map(lossOf)).toFixed(2),
    spent: percent(meanOf(bets, 'share')),
    'within the margin': percent(meanOf(bets, 'isRight')),
    recommended: percent(meanOf(bets, 'isProved')),
  }
}

/** Beside its usual score, one case in `every` gives a second, at which one side in five is poor. */
function rareScore(every) {
  const betOf = (kind) => (random) => {
    const table = familyTable(kind, random)
    const { sides, score, usd, truth } = table
    const gives = score[0].map(() => random() < 1 / every)
    const levels = sides.map(() => (random() < 0.2 ? 0.6 : 0.9))
    const rare = levels.map((level) => gives.map(() => Math.min(1, level + 0.1 * normal(random))))
    const isNear = truth.map((own, at) => own >= Math.max(...truth) - 0.05 && levels[at] === Math.max(...levels))
    if (gives.filter(Boolean).length < 3 || !isNear.includes(true)) return []
    const run = runSearch({ sides, cases: gives.length }, (side, at) => ({
      usd: usd[side][at],
      scores: { quality: score[side][at], ...(gives[at] && { rare: rare[side][at] }) },
    }))
    const { side, chance } = run.comparison().best_bet
    return { chance, isRight: isNear[sides.indexOf(side)], share: run.spent / priceOf(table) }
  }
  const bets = ['2 to 4 sides', '5 to 20 sides'].flatMap((kind) => seeded(betOf(kind)).flat())
  return {
    searches: bets.length,
    spent: percent(meanOf(bets, 'share')),
    stated: percent(meanOf(bets, 'chance')),
    right: estimateOf(bets, 'isRight'),
  }
}

function stopping(name, settings) {
  const table = realTable(name)
  const bets = seeded((random) => betOn(shuffled(table, random), settings))
  return {
    spent: estimateOf(bets, 'share'),
    'within the margin': estimateOf(bets, 'isRight'),
    'median cost against the cheapest within it': `${median(bets.map(({ dearness }) => dearness)).toFixed(2)}×`,
  }
}

function capped(name) {
  const table = realTable(name)
  const [share, theirs] = AGENTOPT[name]
  const bets = seeded((random) => betOn(shuffled(table, random), { margin: 0, maxUsd: share * priceOf(table) }))
  return {
    max_usd: percent(share),
    spent: percent(meanOf(bets, 'share')),
    'most spent': percent(Math.max(...bets.map((bet) => bet.share))),
    'mean score': estimateOf(bets, 'score', (score) => score.toFixed(4)),
    "AgentOpt's": theirs.toFixed(4),
  }
}

/** For scale: the pick of someone who is told which sides are the best few, and spends the whole cap evenly on them. */
function forewarned(name) {
  const table = realTable(name)
  const costs = costsOf(table)
  const bestFirst = table.sides.map((_, side) => side).sort((a, b) => table.truth[b] - table.truth[a])
  const scoreAmong = (count) => {
    const sides = bestFirst.slice(0, count)
    const cases = Math.floor((AGENTOPT[name][0] * priceOf(table)) / sum(sides.map((side) => costs[side])))
    const picks = seeded((random) => {
      const { score } = shuffled(table, random)
      const totals = sides.map((side) => sum(score[side].slice(0, cases)))
      const leaders = sides.filter((_, at) => totals[at] === Math.max(...totals))
      return { score: mean(leaders.map((side) => table.truth[side])) }
    }, 100 * RUNS)
    return estimateOf(picks, 'score', (score) => score.toFixed(4))
  }
  return { 'the best 2': scoreAmong(2), 'the best 3': scoreAmong(3), "AgentOpt's": AGENTOPT[name][1].toFixed(4) }
}

/** With PLOT set to a file, also draws the stated chance against how often the bet was right. */
function honesty() {
  const onReal = rowsOf(REAL, (name) => seeded((random) => betOn(redrawn(realTable(name), random))))
  const onMadeUp = rowsOf(Object.keys(SHAPES), (name) => seeded((random) => betOn(SHAPES[name](random))))
  const series = {
    'real tables, redrawn': Object.values(onReal).flat(),
    'made-up tables': Object.values(onMadeUp).flat(),
  }
  if (process.env.PLOT) writeFileSync(process.env.PLOT, calibrationPlot(series))
  const all = { ...onReal, ...onMadeUp }
  return rowsOf(Object.keys(all), (name) => ({
    'stated chance': percent(meanOf(all[name], 'chance')),
    right: percent(meanOf(all[name], 'isRight')),
    spent: percent(meanOf(all[name], 'share')),
    'a false recommendation': percent(meanOf(all[name], 'isFalselyProved')),
  }))
}

/** The bet of an experiment that runs every case. */
function betOnWhole({ sides, score, usd, truth }) {
  const factsOf = (side) => (at) => ({ tokens: Math.round(usd[side][at] * 1e6), scores: { quality: score[side][at] } })
  const executions = dataset(score[0].length, Object.fromEntries(sides.map((name, side) => [name, factsOf(side)])))
  const { side, chance } = compared(executions).best_bet
  return { chance, isRight: truth[sides.indexOf(side)] >= Math.max(...truth) - 0.05 }
}

/** The chance is right over many truths. This shows it for single ones, as the dearest side's lead passes the margin. */
function lead(skill) {
  const tables = seeded((random) => withDearestAt(skill, random), 4 * RUNS)
  const searched = tables.map((table) => betOn(table))
  const whole = tables.map(betOnWhole)
  return {
    lead: mean(tables.map(({ truth }) => truth[0] - truth[1])).toFixed(3),
    'stated chance': percent(meanOf(searched, 'chance')),
    right: estimateOf(searched, 'isRight'),
    'score lost': mean(tables.map(({ truth }, at) => Math.max(...truth) - searched[at].score)).toFixed(3),
    spent: percent(meanOf(searched, 'share')),
    'every case run: stated chance': percent(meanOf(whole, 'chance')),
    'every case run: right': estimateOf(whole, 'isRight'),
  }
}

/** Sides that pass at these rates, on cases of which `spread` says how much they differ. The last side is the cheapest. */
function passing(random, rates, { cases, spread = 0, usd = () => 0.001 }) {
  const eases = sequence(cases, () => spread * (2 * random() - 1))
  const sides = rates.map((_, at) => `side${at}`)
  const resultOf = (side, at) => ({
    usd: usd(side),
    classification: random() < rates[side] + eases[at] ? 'passed' : 'failed',
  })
  const run = runSearch({ sides, cases, repeat: 3, min_pass_rate: 0 }, resultOf)
  const { recommended, against_baseline } = run.comparison()
  const better = Object.values(against_baseline).flatMap((verdict) => verdict.better ?? [])
  return { share: run.ran.length / (3 * cases * sides.length), recommended, better, last: sides.at(-1) }
}

function verdicts() {
  const row = (rates, design, counts) => {
    const runs = seeded((random) => passing(random, rates, design), 10 * RUNS)
    return {
      rate: estimateOf(
        runs.map((run) => ({ counts: counts(run) })),
        'counts',
      ),
      'executions run': percent(meanOf(runs, 'share')),
    }
  }
  const findsFirst = ({ better }) => better.includes('side0')
  const findsAny = ({ better }) => better.length > 0
  const takesLast = ({ recommended, last }) => recommended === last
  const lastIsCheap = (sides) => ({ cases: 100, spread: 0.15, usd: (side) => (side === sides - 1 ? 0.001 : 0.004) })
  return {
    '0.9 and 0.6, 100 × 3: better': row([0.9, 0.6], { cases: 100 }, findsFirst),
    '0.85 and 0.75, 100 × 3: better': row([0.85, 0.75], { cases: 100 }, findsFirst),
    '2 equal sides, 40 × 3: a false better': row([0.6, 0.6], { cases: 40, spread: 0.4 }, findsAny),
    '6 equal sides, 40 × 3: a false better': row(Array(6).fill(0.6), { cases: 40, spread: 0.4 }, findsAny),
    'a cheap side just outside the margin, of 2: recommended': row([0.85, 0.799], lastIsCheap(2), takesLast),
    'the same, of 4': row([0.85, 0.6, 0.5, 0.799], lastIsCheap(4), takesLast),
  }
}

/** The time includes this script's own, which is small. */
function cpu() {
  const row = (shape, cases) => {
    const random = stream(1)
    const table = madeUp(grid(random, shape, 1), cases, random)
    const before = process.cpuUsage()
    const { ran } = searchOf(table)
    const { user, system } = process.cpuUsage(before)
    const ms = (user + system) / 1000
    const cells = table.sides.length * cases
    return {
      executions: ran.length,
      'ms for each': (ms / ran.length).toFixed(2),
      'µs for each cell': ((1000 * ms) / cells).toFixed(0),
    }
  }
  return { '81 × 200': row([9, 9], 200), '200 × 200': row([10, 20], 200), '500 × 500': row([20, 25], 500) }
}

const LANES = 16

/** When executions of these lengths end if each takes the first free lane, and waits for no choice. */
function endWithoutWaits(lengths) {
  const freeAt = Array(LANES).fill(0)
  for (const length of lengths) freeAt[freeAt.indexOf(Math.min(...freeAt))] += length
  return Math.max(...freeAt)
}

/** On a made-up clock: against lanes that are never idle, which no schedule reaches, and against one that never waits. */
function lanes() {
  const shapes = {
    'from 1 to 10': (random) => 1 + 9 * random(),
    'log-normal, p95 = 3.7 × p50': (random) => Math.exp(0.8 * normal(random)),
    'one in 20 takes 10 times as long': (random) => (random() < 0.05 ? 10 : 1),
  }
  const ratios = (name, lengthOf) => {
    const table = realTable(name)
    const runs = seeded((random) => {
      const lengths = []
      const durationOf = () => lengths[lengths.push(lengthOf(random)) - 1]
      const { now } = searchOf(shuffled(table, random), {}, { lanes: LANES, durationOf }).time
      return { neverIdle: now / (sum(lengths) / LANES), noWaits: now / endWithoutWaits(lengths) }
    }, RUNS / 2)
    return `${meanOf(runs, 'neverIdle').toFixed(2)}× and ${meanOf(runs, 'noWaits').toFixed(2)}×`
  }
  return rowsOf(Object.keys(shapes), (shape) => rowsOf(REAL, (name) => ratios(name, shapes[shape])))
}

export const PARTS = {
  family: () => rowsOf(Object.keys(KINDS), family),
  rare: () => rowsOf([5, 12, 30], rareScore),
  stopping: () => rowsOf(REAL, (name) => stopping(name)),
  'stopping-with-gate': () => rowsOf(REAL, (name) => stopping(name, { min_pass_rate: 1 })),
  capped: () => rowsOf(REAL, capped),
  forewarned: () => rowsOf(REAL, forewarned),
  honesty,
  lead: () => [1.2, 1.55, 1.8, 2.05, 2.4, 2.9].map(lead),
  verdicts,
  cpu,
  lanes,
}

/** A real `ab` must run just what the simulation does. It needs a build. */
export async function throughAb({ project, measure, VITEST }) {
  const rows = {}
  for (const name of REAL) {
    const table = realTable(name)
    const cwd = project({
      'a.test.js': readFileSync('bench/search/table-as-ab.js', 'utf8'),
      'table.json': JSON.stringify(table),
      'pricing.toml': '[models]\nbilled = { input = 0.001, output = 0 }',
    })
    await measure({ cwd, args: [VITEST, 'run', '--reporter=quickstarted'] })
    const [{ executions, comparison }] = JSON.parse(
      readFileSync(join(cwd, '.quickstarted/evidence.json'), 'utf8'),
    ).tests
    const order = inOrderOfAb(table.score[0].map((_, at) => String(at)))
    const { depths } = searchOf(withCases(table, order.map(Number)))
    const isSame = table.sides.every((side) => executions.filter((each) => each.side === side).length === depths[side])
    if (!isSame) process.exitCode = 1
    rows[name] = { ...comparison.best_bet, 'as simulated': isSame }
  }
  return rows
}
