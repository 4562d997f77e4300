import { mean, normal, sequence, sum } from '../../test/support/search.js'

// The made-up tables on which the search's constants are chosen, so that real tables can serve as a check.

const clamped = (value) => Math.min(1, Math.max(0, value))

function dice(random) {
  const between = (low, high) => low + (high - low) * random()
  return {
    between,
    normal: () => normal(random),
    chance: (share) => random() < share,
    count: (low, high) => Math.floor(Math.exp(between(Math.log(low), Math.log(high + 1)))),
    pick: (...options) => options[Math.floor(random() * options.length)],
  }
}

/** Prices lie up to some hundredfold apart, and say between nothing and much about skill. One model in ten is broken. */
function models(count, roll) {
  const [priceSpread, tie, spread] = [roll.between(0.6, 1.6), roll.between(0, 0.8), roll.between(0.1, 0.6)]
  return sequence(count, () => {
    const price = roll.normal()
    const skill = spread * (tie * price + Math.sqrt(1 - tie ** 2) * roll.normal())
    return { usd: Math.exp(priceSpread * price), skill: skill - (roll.chance(0.1) ? roll.between(0.5, 2) : 0) }
  })
}

/** A side's `kin` are the groups with which it shares its luck on a case: its maker, or its level of each factor. */
function list(roll, count, reshape = (skill) => skill) {
  const all = models(count, roll)
  const skills = all.map(({ skill }) => skill).sort((a, b) => b - a)
  return all.map(({ usd, skill }, at) => {
    const maker = Math.floor(roll.between(0, count / 2))
    return { name: `side${at}`, usd, skill: reshape(skill, skills, at), kin: [`maker${maker}`] }
  })
}

function grid(roll, interaction) {
  const [first, second] = [models(roll.count(3, 10), roll), models(roll.count(3, 10), roll)]
  // The first factor is a second model, with its own bill, or a prompt, which scales the bill.
  const isModel = roll.chance(0.5)
  const weight = roll.between(0.2, 1)
  return first.flatMap((a, row) =>
    second.map((b, column) => ({
      name: `a${row} + b${column}`,
      usd: isModel ? a.usd + b.usd : a.usd ** 0.3 * b.usd,
      skill: weight * a.skill + b.skill + interaction * roll.normal(),
      kin: [`a${row}`, `b${column}`],
    })),
  )
}

export const KINDS = {
  '2 to 4 sides': (roll) => list(roll, roll.count(2, 4)),
  '5 to 20 sides': (roll) => list(roll, roll.count(5, 20)),
  'ties at the top': (roll) => list(roll, roll.count(6, 20), (skill, all) => Math.min(skill, all[all.length >> 2])),
  'one stands out': (roll) => {
    const lead = roll.between(0.1, 0.5)
    return list(roll, roll.count(5, 30), (skill, _, at) => skill / 4 + (at === 1 ? lead : 0))
  },
  'a grid whose factors add up': (roll) => grid(roll, 0.02),
  'a grid with interactions': (roll) => grid(roll, roll.between(0.05, 0.25)),
}

/** From how well a side did on a case, in standard deviations, to its score. */
const GRADERS = {
  passOrFail: (merit) => Number(merit > 0),
  partialCredit: (merit) => clamped(0.5 + merit),
  rubric: (merit) => Math.round(4 * clamped(0.5 + 0.3 * merit)) / 4,
  smooth: (merit) => 1 / (1 + Math.exp(-merit)),
}

/** A table of one of the `KINDS`, with 80 to 400 cases. Its truth is the whole table. */
export function familyTable(kind, random) {
  const roll = dice(random)
  const sides = KINDS[kind](roll)
  const grade = roll.pick(GRADERS.passOrFail, GRADERS.passOrFail, ...Object.values(GRADERS))
  const lift = roll.between(0, 1.5) - Math.max(...sides.map(({ skill }) => skill))
  // Of the variance of a merit: what is the case's own, and what of the rest is shared with kin.
  const [ofCase, ofKin] = [roll.between(0.3, 0.85), roll.between(0, 0.7)]
  const [unsolvable, lengthSpread] = [roll.pick(0, roll.between(0, 0.25)), roll.between(0, 0.7)]

  const groups = [...new Set(sides.flatMap(({ kin }) => kin))]
  const columns = sequence(roll.count(80, 400), () => {
    const ease = roll.chance(unsolvable) ? -10 : roll.normal()
    const length = roll.normal()
    const luck = new Map(groups.map((group) => [group, roll.normal()]))
    return sides.map(({ skill, usd, kin }) => {
      const shared = sum(kin.map((group) => luck.get(group))) / Math.sqrt(kin.length)
      const rest = Math.sqrt(ofKin) * shared + Math.sqrt(1 - ofKin) * roll.normal()
      const merit = lift + skill + Math.sqrt(ofCase) * ease + Math.sqrt(1 - ofCase) * rest
      return { score: grade(merit), usd: (usd * Math.exp(lengthSpread * (length + 0.6 * roll.normal()))) / 100 }
    })
  })
  const rowsOf = (field) => sides.map((_, side) => columns.map((column) => column[side][field]))
  const score = rowsOf('score')
  return { sides: sides.map(({ name }) => name), score, usd: rowsOf('usd'), truth: score.map(mean) }
}
