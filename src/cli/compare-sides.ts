import { InputError } from '../basics/error.js'
import { LIMITS } from '../basics/limits.js'
import { show } from '../basics/nearest.js'
import type { SuiteSide } from '../domain/suite-sides.js'

/**
 * Guesses whether a swap's FROM starts with a child's name, as `planner:gpt-5` does, or is a model with a colon, as
 * `mistral:7b` and `ft:gpt-4o` are. A wrong guess changes only the names of the sides, and not what is swapped.
 */
const CHILD_AND_MODEL = /^(?!ft:|arn:)([^:/.\d][^:/.]*):(?!\d|latest$|instruct)(.+)$/

/** Something that differs between sides. Its first value is the baseline's. */
interface FlagFactor {
  name: string
  /** The flag as it was typed. */
  source: string
  values: string[]
  apply(side: SuiteSide, value: string): void
}

interface SideFlags {
  swap?: string[]
  env?: string[]
  agent?: string
}

/** One side for each combination of the flags, the baseline first. Gives none where no flag asks for sides. */
export function sidesOf({ swap = [], env = [], agent }: SideFlags): SuiteSide[] {
  const factors = [...swap.map(swapFactor), ...env.map(variableFactor)]
  if (agent?.includes(',')) factors.push(agentFactor(agent))
  if (factors.length === 0) return []
  checkFactors(factors)
  const combinations = factors.reduce<string[][]>(
    (earlier, { values }) => earlier.flatMap((chosen) => values.map((value) => [...chosen, value])),
    [[]],
  )
  return combinations.map((values, index) => sideOf(factors, values, index === 0))
}

function sideOf(factors: FlagFactor[], values: string[], isBaseline: boolean): SuiteSide {
  const side: SuiteSide = { name: '', isBaseline, factors: {}, swaps: [], env: {} }
  factors.forEach((factor, index) => {
    const value = values[index] as string
    factor.apply(side, value)
    side.factors[factor.name] = value || '(empty)'
  })
  const named = Object.entries(side.factors)
  side.name = named.map(([name, value]) => (named.length === 1 ? value : `${name}=${value}`)).join(', ')
  return side
}

function swapFactor(text: string): FlagFactor {
  const source = `--swap ${text}`
  const [from, targets] = splitAtEquals(text, source, 'gpt-5=gpt-5-mini,gpt-5-nano')
  if (targets.includes('')) throw new InputError(`${source}: a model's name is empty`)
  const [, child, model = from] = CHILD_AND_MODEL.exec(from) ?? []
  return {
    name: child ?? from,
    source,
    values: [model, ...targets.filter((to) => to !== model)],
    apply(side, to) {
      if (to !== model) side.swaps.push({ from, to })
    },
  }
}

function variableFactor(text: string): FlagFactor {
  const source = `--env ${text}`
  const [name, values] = splitAtEquals(text, source, 'PROMPT=v1,v2')
  if (name.startsWith('QUICKSTARTED_')) throw new InputError(`${source}: our own options cannot differ between sides`)
  return { name, source, values, apply: (side, value) => Object.assign(side.env, { [name]: value }) }
}

function agentFactor(text: string): FlagFactor {
  const source = `--agent ${text}`
  const values = splitAtCommas(text)
  if (values.includes('')) throw new InputError(`${source}: an agent's name is empty`)
  return { name: 'agent', source, values, apply: (side, agent) => Object.assign(side, { agent }) }
}

function splitAtEquals(text: string, source: string, example: string): [name: string, values: string[]] {
  const at = text.indexOf('=')
  const name = text.slice(0, at).trim()
  if (at < 0 || name === '') throw new InputError(`${source}: expected a name, "=" and values, as in ${example}`)
  return [name, splitAtCommas(text.slice(at + 1))]
}

/** A comma that belongs to a value is written `\,`. */
const splitAtCommas = (text: string): string[] =>
  text.split(/(?<!\\),/).map((value) => value.trim().replaceAll('\\,', ','))

function checkFactors(factors: FlagFactor[]): void {
  for (const { name, source, values } of factors) {
    const twice = values.find((value, index) => values.indexOf(value) !== index)
    if (twice !== undefined) throw new InputError(`${source}: ${show(twice)} is given twice`)
    if (values.length < 2) throw new InputError(`${source}: there is nothing to compare; give a second value`)
    if (factors.filter((other) => other.name === name).length > 1)
      throw new InputError(`${source}: ${name} is in two flags; give all its values in one, with commas between them`)
  }
  const count = factors.reduce((product, { values }) => product * values.length, 1)
  if (count > LIMITS.sides) throw new InputError(`the flags make ${count} sides, and the limit is ${LIMITS.sides}`)
}
