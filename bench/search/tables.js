import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { mean, normal, sequence, sum } from '../../test/support/search.js'

// A table is { sides, score, usd }, with score[side][case] and usd[side][case]. `null` is a cell that was not run.

const known = (values) => values.filter((value) => value !== null)

export function realTable(name) {
  const file = join(process.env.RESULTS ?? '../shared/results', `${name}.json.gz`)
  const table = JSON.parse(gunzipSync(readFileSync(file)))
  return { ...table, truth: table.score.map((row) => mean(known(row))) }
}

export const costsOf = ({ usd }) => usd.map((row) => mean(known(row)))
export const priceOf = ({ usd }) => sum(usd.map((row) => sum(known(row))))

export function withCases(table, cases) {
  const pick = (row) => cases.map((at) => row[at])
  return { ...table, score: table.score.map(pick), usd: table.usd.map(pick) }
}

export function shuffled(table, random) {
  const places = table.score[0].map((_, at) => ({ at, place: random() })).sort((a, b) => a.place - b.place)
  return withCases(
    table,
    places.map(({ at }) => at),
  )
}

/** The table as a population: its `truth` stays. */
export const redrawn = (table, random) =>
  withCases(
    table,
    table.score[0].map(() => Math.floor(random() * table.score[0].length)),
  )

const logistic = (value) => 1 / (1 + Math.exp(-value))
const clamped = (value) => Math.min(1, Math.max(0, value))

/** Each side is { name, logCost, scoreAt(ease, random) }. Its truth is its mean on 4,000 further cases. */
export function madeUp(sides, cases, random) {
  const eases = sequence(cases, () => normal(random))
  const lengths = eases.map(() => 0.4 * normal(random))
  const population = sequence(4000, () => normal(random))
  return {
    sides: sides.map(({ name }, at) => name ?? `side${at}`),
    score: sides.map(({ scoreAt }) => eases.map((ease) => scoreAt(ease, random))),
    usd: sides.map(({ logCost }) => lengths.map((length) => Math.exp(logCost + length + 0.3 * normal(random)) / 100)),
    truth: sides.map(({ scoreAt, meanAt = scoreAt }) => mean(population.map((ease) => meanAt(ease, random)))),
  }
}

function passing(skill, logCost, name) {
  const meanAt = (ease) => logistic(skill + 1.5 * ease)
  return { name, logCost, meanAt, scoreAt: (ease, random) => Number(random() < meanAt(ease)) }
}

const smooth = (level, logCost, disasters = 0) => ({
  logCost,
  scoreAt: (ease, random) => (random() < disasters ? 0.05 : clamped(level + 0.1 * ease + 0.03 * normal(random))),
})

export function grid(random, [rows, columns], skill) {
  const models = (count) =>
    sequence(count, () => 1.5 * normal(random)).map((logCost) => ({
      logCost,
      gain: 0.2 * logCost + 0.5 * normal(random),
    }))
  const [planners, solvers] = [models(rows), models(columns)]
  return planners.flatMap((a, row) =>
    solvers.map((b, column) => {
      const logCost = Math.log(Math.exp(a.logCost) + Math.exp(b.logCost))
      return passing(skill + a.gain / 2 + b.gain + 0.3 * normal(random), logCost, `planner${row} + solver${column}`)
    }),
  )
}

const logCosts = (count, random) => sequence(count, () => 1.5 * normal(random))

/** Four sides, of which the dearest has this skill. At 1.55 it ties with the next best, which costs a sixth. */
export const withDearestAt = (skill, random) =>
  madeUp([passing(skill, 3.4), passing(1.55, 1.6), passing(1.35, 2.3), passing(0.6, 0)], 150, random)

/** Each draws a new table. They check the stated chance, and the search's constants are not chosen on them. */
export const SHAPES = {
  'dearer is better, 9 × 200': (random) =>
    madeUp(
      logCosts(9, random).map((cost) => passing(0.5 + 0.3 * cost + 0.6 * normal(random), cost)),
      200,
      random,
    ),
  'close together, 8 × 200': (random) =>
    madeUp(
      logCosts(8, random).map((cost) => passing(1 + 0.3 * normal(random), cost)),
      200,
      random,
    ),
  'one of many stands out, 20 × 200': (random) =>
    madeUp(
      logCosts(20, random).map((cost, at) => passing(at === 7 ? 1.1 : 0.4, cost)),
      200,
      random,
    ),
  'a grid near the ceiling, 36 × 100': (random) => madeUp(grid(random, [6, 6], 2.8), 100, random),
  'smooth scores, 6 × 60': (random) =>
    madeUp(
      logCosts(6, random).map((cost) => smooth(0.7 + 0.05 * normal(random), cost)),
      60,
      random,
    ),
  'the cheap side has rare disasters, 4 × 100': (random) =>
    madeUp(
      sequence(4, (at) => smooth(0.8, at, at === 0 ? 1 / 8 : 0)),
      100,
      random,
    ),
  'cheaper is better, 9 × 100': (random) =>
    madeUp(
      logCosts(9, random).map((cost) => passing(0.5 - 0.25 * cost + 0.2 * normal(random), cost)),
      100,
      random,
    ),
  'what is easy for some is hard for others, 6 × 150': (random) =>
    madeUp(
      logCosts(6, random).map((cost, at) => {
        const { meanAt, scoreAt } = passing(0.8 + 0.4 * normal(random), cost)
        const turn = at % 2 === 0 ? 1 : -1
        return { logCost: cost, meanAt: (ease) => meanAt(turn * ease), scoreAt: (ease) => scoreAt(turn * ease, random) }
      }),
      150,
      random,
    ),
  'nearly every answer is wrong, 8 × 150': (random) =>
    madeUp(
      logCosts(8, random).map((cost) => passing(-2.8 + 0.7 * normal(random), cost)),
      150,
      random,
    ),
  'the dearest is twice the margin ahead, 4 × 150': (random) => withDearestAt(2.4, random),
  'few cases, 4 × 20': (random) =>
    madeUp(
      logCosts(4, random).map((cost) => passing(1 + 0.6 * normal(random), cost)),
      20,
      random,
    ),
}
