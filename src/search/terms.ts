import type { Experiment } from '../domain/schema.js'
import type { Trial } from '../verdicts/trial.js'

/** One execution to run. `repetition` counts from 1. */
export interface Slot {
  side: string
  case: string | undefined
  repetition: number
}

export interface Spend {
  /** `null` if a call had no price, or no counts. Replayed calls count at what they would have cost. */
  usd: number | null
  tokens: number
  /** It has a price, but not for everything. */
  lacksRates?: boolean
}

/** How an execution ended, in the words of its evidence, and what it spent. */
export type SlotResult = Omit<Trial, keyof Slot> & { own: Spend; judges: Spend }

/** An execution that has ended. */
export type Finished = Slot & SlotResult

/** Where a search ended. Kept beside its recordings, it lets the search replay at any rates. */
export interface Trail {
  /** How many executions of each side ran. */
  depths: Record<string, number>
  /** Of the experiment's settings and of the results that the search saw. */
  digest: string
  ended: Ending
}

export type Ending = 'all_run' | 'settled' | 'max_usd'

export interface SearchTerms {
  /** The baseline first. */
  sides: readonly string[]
  /** With `cases` in the order of their shuffle, `repeat`, `factors`, `stop_early` and the gates. */
  experiment: Omit<Experiment, 'planned'>
  /** For a caller that pays for each start: a few large rounds, each planned when the one before has ended. */
  inRounds?: boolean
  /** The sides that must run further cases before the search may end with this bet. */
  owedCases?: (bet: string) => string[]
  /** In `replay` and `auto`, the trail of the search that was recorded. In `replay` nothing beyond it runs. */
  recorded?: { trail: Trail; mode: 'replay' | 'auto' } | undefined
}

/** Where a search stands, for showing progress. */
export interface Standing {
  best_bet: { side: string; chance: number } | null
  /** Judges included. */
  spent: number
  cost_unit: 'usd' | 'tokens'
}
