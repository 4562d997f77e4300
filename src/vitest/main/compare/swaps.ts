import {
  differOnlyInSwaps,
  distinctSwaps,
  type SuiteSide,
  type Swap,
  swappedModel,
} from '../../../domain/suite-sides.js'
import { askedFor, type SwappableCall, swappableCalls } from '../../../evidence/untouched.js'
import { type EndedTurn, notesOf } from './suite-file.js'

/** Why a comparison was not made. */
export interface ComparisonFault {
  /** The sides whose results it makes worthless. */
  sides: string[]
  message: string
}

const MOST_MODELS = 8

/** Faults that no further spending can mend. */
export function hopelessSwaps(sides: readonly SuiteSide[], turns: readonly EndedTurn[]): ComparisonFault[] {
  const impossible = turns.flatMap((turn) =>
    notesOf([turn], 'swap_failed').map((message) => ({ sides: [turn.side.name], message })),
  )
  if (impossible.length > 0) return impossible
  // One whole round shows every model that the suite asks for, unless a variable chooses it or a test ended early.
  const isWhole = ({ only, isProbe, error, tests }: EndedTurn) =>
    !only && !isProbe && !error && tests.every(({ test, usedModel }) => !usedModel || test.outcome === 'passed')
  const sawAll = turns.length > 0 && differOnlyInSwaps(sides) && turns.every(isWhole)
  return sawAll ? swapsWithoutRequests(sides, turns) : []
}

/** Swaps for whose model no test has asked, on any side. */
export function swapsWithoutRequests(sides: readonly SuiteSide[], turns: readonly EndedTurn[]): ComparisonFault[] {
  const calls = turns.flatMap(callsOf)
  const models = [...new Set(calls.map(askedFor))].filter(Boolean).sort().slice(0, MOST_MODELS)
  const hint = models.length > 0 ? ` The tests asked for ${models.join(', ')}.` : ''
  return distinctSwaps(sides)
    .filter((swap) => !calls.some((call) => swappedModel([swap], askedFor(call), call.children)))
    .map((swap) => ({
      sides: sidesWith(swap, sides),
      message: `--swap ${swap.from} met no call.${hint} Judges and shared hooks are never swapped`,
    }))
}

/** Swaps that no answer came through, though their sides ran. `turns` are those that count. */
export function swapsWithoutAnswers(sides: readonly SuiteSide[], turns: readonly EndedTurn[]): ComparisonFault[] {
  return distinctSwaps(sides).flatMap((swap) => {
    const own = sidesWith(swap, sides)
    const ran = turns.filter(({ side }) => own.includes(side.name))
    const isAnswered = ({ record, children }: SwappableCall) =>
      record.swapped_from !== undefined &&
      swappedModel([swap], record.swapped_from, children) === record.requested_model
    if (ran.length === 0 || ran.flatMap(callsOf).some(isAnswered)) return []
    return { sides: own, message: `${swap.to} answered no call in place of ${swap.from}` }
  })
}

const sidesWith = ({ from, to }: Swap, sides: readonly SuiteSide[]): string[] =>
  sides.filter(({ swaps }) => swaps.some((swap) => swap.from === from && swap.to === to)).map(({ name }) => name)

const callsOf = ({ tests }: EndedTurn): SwappableCall[] =>
  tests.flatMap(({ test }) => test.executions.flatMap((execution) => swappableCalls(execution)))
