/** Sends the requests for one model to another. */
export interface Swap {
  /** `MODEL` or `CHILD:MODEL`, as it was typed. Only a call shows which, since `llama3:8b` is a model's name too. */
  from: string
  to: string
}

/** The model that is to get a request for `model`, made inside child sessions of these names, if a swap says so. */
export function swappedModel(swaps: readonly Swap[], model: string, children: readonly string[]): string | undefined {
  const spellings = [...children.map((child) => `${child}:${model}`), model]
  return spellings.map((spelling) => swaps.find(({ from }) => from === spelling)).find(Boolean)?.to
}

/** One side of `compare`: what differs while the suite runs for it. */
export interface SuiteSide {
  name: string
  /** Every factor has its first value, so no model is swapped. */
  isBaseline: boolean
  /** The side's value of each factor, by the factor's name. */
  factors: Record<string, string>
  /** They apply to the calls of tests, and never to those of judges or of hooks that tests share. */
  swaps: Swap[]
  env: Record<string, string>
  agent?: string
}

/** The one side of a pilot of plain tests. */
export const PILOT_SIDE = 'pilot'

export const differOnlyInSwaps = (sides: readonly SuiteSide[]): boolean =>
  sides.every(({ env, agent }) => agent === undefined && Object.keys(env).length === 0)

const changeOf = ({ from, to }: Swap): string => `${from}=${to}`

export const distinctSwaps = (sides: readonly SuiteSide[]): Swap[] => [
  ...new Map(sides.flatMap(({ swaps }) => swaps).map((swap) => [changeOf(swap), swap])).values(),
]

/** Where a variable or the agent differs too, any test may tell the sides apart, and so there are none. */
export const decidingSwaps = (sides: readonly SuiteSide[]): Swap[] =>
  differOnlyInSwaps(sides) ? distinctSwaps(sides) : []

/** What a side changes, in words that do not depend on the other sides or on the order of the flags. */
export function changesOf({ swaps, env, agent }: SuiteSide): string[] {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`)
  return [...swaps.map(changeOf), ...variables, ...(agent === undefined ? [] : [`agent=${agent}`])].sort()
}

/** Equal for sides that differ only in `subject`, which is a swapped model, a variable or "agent". */
export const changesBeside = (subject: string, changes: readonly string[]): string =>
  JSON.stringify(changes.filter((change) => !change.startsWith(`${subject}=`)))
