import { groupBy } from '../../../basics/groups.js'
import { type RawExecution, type RawRecord, splitRecords } from '../../../domain/raw.js'
import { decidingSwaps, type SuiteSide } from '../../../domain/suite-sides.js'
import { tokenSum } from '../../../domain/tokens.js'
import type { Repetitions } from '../../../domain/turn.js'
import { executionsOf } from '../../../evidence/turn-tests.js'
import { isTouched } from '../../../evidence/untouched.js'
import type { PriceList } from '../../../pricing/price-list.js'
import type { Slot, SlotResult, Spend } from '../../../search/terms.js'
import { wasCutOff } from '../../../verdicts/trial.js'
import { overrule, unknownResults } from './entangled.js'
import { rotated } from './rotation.js'
import type { Suite } from './suite.js'
import type { EndedTurn, PlannedTurn, SuiteFile } from './suite-file.js'

/** Runs chosen executions, with one turn for each file and side among them. */
export class SlotRunner {
  private readonly fileOf = new Map<string | undefined, SuiteFile>()
  private filesVisited = 0

  constructor(
    private readonly suite: Suite,
    private readonly sides: readonly SuiteSide[],
    private readonly prices: PriceList,
  ) {
    for (const file of suite.files) for (const name of file.cases) this.fileOf.set(name, file)
  }

  /** Gives a result for each slot, in their order. */
  async run(slots: readonly Slot[]): Promise<SlotResult[]> {
    const queues = [...groupBy(slots, (slot) => this.fileOf.get(slot.case) as SuiteFile)].map(([file, own]) =>
      this.turnsFor(file, own),
    )
    const ended: EndedTurn[] = []
    while (queues.some((queue) => queue.length > 0) && !this.suite.mustStop()) {
      ended.push(...(await this.suite.runRound(queues.flatMap((queue) => queue.shift() ?? []))))
    }
    const unknown = unknownResults(this.suite.files)
    const counted = ended.filter(({ isProbe }) => !isProbe)
    const executions = counted.flatMap(({ tests, facts }) =>
      tests.flatMap((test) => {
        const copies = executionsOf(test, facts)
        const missing = unknown.get(test)
        if (missing) overrule(copies, missing)
        return copies
      }),
    )
    const attempts = groupBy(executions, keyOf)
    const untouched = new Set<SuiteFile | undefined>(this.untouchedFiles())
    return slots.map((slot) =>
      this.resultOf(attempts.get(keyOf(slot)) ?? [], untouched.has(this.fileOf.get(slot.case))),
    )
  }

  /** Those in which no swap has met a call so far. In any other, a test may read the answer that a swap changed. */
  private untouchedFiles(): SuiteFile[] {
    const swaps = decidingSwaps(this.sides)
    if (swaps.length === 0) return []
    return this.suite.files.filter(
      ({ countedTurns }) => !countedTurns.some(({ tests }) => tests.some((test) => isTouched(test, swaps))),
    )
  }

  private turnsFor(file: SuiteFile, slots: Slot[]): PlannedTurn[] {
    const bySide = groupBy(slots, ({ side }) => side)
    const sides = this.sides.filter(({ name }) => bySide.has(name))
    return rotated(sides, this.filesVisited++).map((side) => {
      const byCase = groupBy(bySide.get(side.name) ?? [], (slot) => slot.case)
      const only = [...byCase].map(([name, own]): [string | undefined, Repetitions] => {
        return [name, { before: own[0].repetition - 1, repeat: own.length }]
      })
      return { file, side, only: Object.fromEntries(only) }
    })
  }

  /** The last attempt decides, and all are paid for. */
  private resultOf(attempts: RawExecution[], isUntouched: boolean): SlotResult {
    const calls = splitRecords({ records: [], children: attempts })
    const areAll = (wanted: RawRecord['origin']) => calls.own.every(({ origin }) => origin === wanted)
    const hasCalls = calls.own.length > 0
    // A test that talks only to mocks, or that no swap reaches, would be a tie for every side.
    const isNoCase = hasCalls && (areAll('mock') || isUntouched)
    return {
      ...(attempts.at(-1) ?? { classification: 'interrupted' }),
      ...(isNoCase && { classification: 'skipped' }),
      own: this.spendOf(calls.own),
      judges: this.spendOf(calls.judges),
      replayed: hasCalls && areAll('replay'),
      cutOff: calls.own.some(wasCutOff),
    }
  }

  private spendOf(records: RawRecord[]): Spend {
    const spend: Spend = { usd: 0, tokens: 0 }
    for (const record of records) {
      const { estimated_cost_usd, cost_status } = this.prices.estimate(record)
      const isKnown = spend.usd !== null && estimated_cost_usd !== null && cost_status !== 'unpriced'
      spend.usd = isKnown ? (spend.usd ?? 0) + estimated_cost_usd : null
      spend.lacksRates ||= cost_status === 'partial' && !wasCutOff(record)
      spend.tokens += tokenSum(record.tokens)
    }
    return spend
  }
}

const keyOf = (slot: Pick<RawExecution, 'side' | 'case' | 'repetition'>): string =>
  JSON.stringify([slot.side, slot.case, slot.repetition])
