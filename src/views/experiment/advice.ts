import { dollars, integer, percent, plural } from '../../basics/numbers.js'
import type { Experiment, FullComparison } from '../../domain/schema.js'
import { coverageText, estimateOf, isCheaper, scoreText, sideOf, times } from './table.js'

/** An experiment's result in a few words. A proof and a bet never read alike. */
export interface Choice {
  kind: 'proved' | 'bet' | 'none'
  side: string | null
  text: string
}

export function choiceOf(comparison: FullComparison): Choice {
  const { recommended, best_bet } = comparison
  const on = onCases(comparison, recommended ?? best_bet?.side)
  if (recommended !== null) return { kind: 'proved', side: recommended, text: `recommended: ${recommended}${on}` }
  if (!best_bet) return { kind: 'none', side: null, text: `no recommendation${on}` }
  return { kind: 'bet', side: best_bet.side, text: `best bet: ${best_bet.side} (${percent(best_bet.chance)})${on}` }
}

/** As ", on 52 of 200 cases", unless the side, or without one the experiment, ran them all. */
function onCases(comparison: FullComparison, side?: string): string {
  const coverage = (side === undefined ? undefined : sideOf(comparison, side)?.coverage) ?? comparison.coverage
  return coverage.run < coverage.planned ? `, on ${coverageText(comparison, coverage)}` : ''
}

/** One of the paragraphs that lead an experiment. */
export interface Advice {
  kind: Choice['kind']
  lead: string
  text: string
  details: string[]
}

/** What to ship, and how sure that is. */
export function adviceOf(comparison: FullComparison, experiment: Experiment | undefined): Advice[] {
  const { recommended, reason: text, best_bet, ranking } = comparison
  if (ranking.length === 1) return []
  const bet = best_bet ? [betAdvice(comparison, best_bet, experiment)] : []
  if (recommended === null) {
    return [...bet, { kind: 'none', lead: `no recommendation${onCases(comparison)}`, text, details: [] }]
  }
  const lead = `recommended${onCases(comparison, recommended)}`
  const proved: Advice = { kind: 'proved', lead, text, details: savingLines(comparison, recommended) }
  return best_bet && isCheaper(comparison, best_bet.side, recommended) ? [proved, ...bet] : [proved]
}

type BestBet = NonNullable<FullComparison['best_bet']>

/** A bet with a lower chance, and no price for making it surer, says why there is no such price. */
const SHAKY = 0.85

function betAdvice(comparison: FullComparison, { side, chance }: BestBet, experiment: Experiment | undefined): Advice {
  const margin = experiment?.margin
  const { more_certainty, more_needed, cost_unit, estimates } = comparison
  const claim = margin === 0 ? 'the best' : `within ${margin ?? 'the margin'} of the best`
  const text = `"${side}", ${percent(chance)} likely to be ${claim}${onCases(comparison, side)}; this is no proof`
  const details = [
    ...savingLines(comparison, side),
    ...longerShot(comparison, side),
    ...barredLeader(comparison),
    ...barredRival(comparison, side, margin),
  ]
  if (more_certainty) {
    const { cost, executions } = more_certainty
    const price = cost_unit === 'usd' ? roughDollars(cost) : `${integer(cost)} tokens`
    const more = `about ${price} more, for ${plural(executions, 'execution')}`
    const unit = comparison.cases === null ? '' : ' on further cases'
    details.push(`${more}${unit}, would make that ${percent(more_certainty.chance)} if the results hold`)
  } else if (chance < SHAKY && experiment?.ended === 'max_usd') {
    details.push('the limit in dollars ended the search, and a higher one may make it surer')
  } else if (chance < SHAKY && !more_needed && Object.values(estimates).every(({ cost }) => cost !== null)) {
    details.push('even many times as many cases would not make it sure, if the results hold')
  }
  if (cost_unit === 'tokens') details.push('no side has a price, so tokens count as the cost')
  return { kind: 'bet', lead: 'best bet', text, details }
}

function roughDollars(amount: number): string {
  const rough = Number(amount.toPrecision(2))
  return rough >= 10 ? `$${integer(rough)}` : dollars(rough).replace(/(?<=\.\d\d+?)0+$/, '')
}

/** Another side is mentioned if it costs at most `share` of what the bet does, and has at least this `chance`. */
const LONGER_SHOT = { share: 0.5, chance: 0.5 }

function longerShot(comparison: FullComparison, bet: string): string[] {
  const betCost = estimateOf(comparison, bet)?.cost
  const shots = comparison.frontier.flatMap((side) => {
    const { cost, chance } = estimateOf(comparison, side) ?? {}
    if (!betCost || !cost || !chance || sideOf(comparison, side)?.failed_gates.length) return []
    if (cost > LONGER_SHOT.share * betCost || chance < LONGER_SHOT.chance) return []
    const saving = percent(1 - cost / betCost)
    const saves = comparison.cost_unit === 'usd' ? `costs ${saving} less` : `uses ${saving} fewer tokens`
    return `"${side}" ${saves} than the bet, and its chance is ${percent(chance)}`
  })
  return shots.slice(-1)
}

/** The best ranked side that has a `chance`. A side has none if its results are no fair sample. */
const leaderOf = (comparison: FullComparison): string =>
  comparison.ranking.find((side) => estimateOf(comparison, side)?.chance) ?? comparison.baseline

/** Says why the side at the top of the ranking cannot be the bet, if it cannot. */
function barredLeader(comparison: FullComparison): string[] {
  const leader = leaderOf(comparison)
  const [first = leader] = comparison.ranking
  if (first !== leader) return [`"${first}" may lead, but lacks too many results`]
  if (sideOf(comparison, leader)?.failed_gates.length) return [`"${leader}" leads, but does not pass its gates`]
  return estimateOf(comparison, leader)?.cost === null ? [`"${leader}" leads, but its cost is unknown`] : []
}

/** The ranking goes by one figure, so it may not show that a side with too few results is far ahead in another. */
function barredRival(comparison: FullComparison, bet: string, margin = 0): string[] {
  const { ranking, figures } = comparison
  if (ranking[0] !== leaderOf(comparison)) return []
  const ofBet = estimateOf(comparison, bet)?.means ?? []
  const leads = ranking.flatMap((side) => {
    const { chance, means = [] } = estimateOf(comparison, side) ?? {}
    return figures.flatMap(({ score, lower_is_better }, at) => {
      const [own, other] = [means[at], ofBet[at]]
      if (chance !== null || typeof own !== 'number' || typeof other !== 'number') return []
      return { side, score, lead: lower_is_better ? other - own : own - other }
    })
  })
  const [widest] = leads.filter(({ lead }) => lead > margin).sort((a, b) => b.lead - a.lead)
  if (!widest) return []
  const { side, score, lead } = widest
  return [`"${side}" is ${scoreText(lead)} ahead of it in ${score ?? 'success rate'}, but lacks too many results`]
}

function savingLines(comparison: FullComparison, side: string): string[] {
  const { baseline, cost_unit } = comparison
  const own = estimateOf(comparison, side)?.cost
  const best = leaderOf(comparison)
  const savings = [...new Set([baseline, best])].flatMap((other) => {
    const theirs = estimateOf(comparison, other)?.cost
    if (other === side || !theirs || typeof own !== 'number') return []
    const roles = [...(other === baseline ? ['the baseline'] : []), ...(other === best ? ['the leader'] : [])]
    return `${againstCost(own / theirs)} "${other}", ${roles.join(' and ')}`
  })
  return savings.length > 0
    ? [`${cost_unit === 'usd' ? 'it costs' : 'in tokens it uses'} ${savings.join(', and ')}`]
    : []
}

function againstCost(ratio: number): string {
  if (Math.abs(ratio - 1) < 0.005) return 'the same as'
  if (ratio >= 2) return `${times(ratio)} as much as`
  return ratio < 1 ? `${percent(1 - ratio)} less than` : `${percent(ratio - 1)} more than`
}
