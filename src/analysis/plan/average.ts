import { recordsOfAll } from '../../domain/raw.js'
import type { Execution, Session, UsageRecord } from '../../domain/schema.js'
import { tokenSum } from '../../domain/tokens.js'
import { realUsage } from '../../evidence/comparison/trials.js'
import { mean, sum } from '../../stats/intervals.js'

/** Sessions that stand for `count` executions. */
export interface PastExecutions {
  /** `cold_usd` is what a session paid for being among the first, before the cache was warm. */
  sessions: (Session & Partial<Pick<Execution, 'duration_ms'>> & { cold_usd?: number })[]
  count: number
  /** Some crashed, timed out or were stopped, and so made only some of their calls. */
  wasCutShort?: boolean | undefined
  /** All failed an assertion, and only an earlier pass can show whether that cut them short. */
  hasFailed?: boolean
}

/** What one of them used on average, live or replayed. */
export interface Average extends PastExecutions {
  calls: number
  tokens: number
  /** `null` if nothing was priced. A reported cost counts where it is above a partial estimate. */
  cost_usd: number | null
  /** Of cold starts, which `cost_usd` leaves out. */
  cold_usd: number
  isCostComplete: boolean
  replayed: boolean
  duration_ms: number
}

export function averageOf({ sessions, count, wasCutShort }: PastExecutions): Average {
  const records = recordsOfAll(sessions).filter(({ origin }) => origin !== 'mock')
  const { calls, tokens, estimated_cost_usd, cost_status } = realUsage(records)
  const reported = sum(records.map(reportedBeyondEstimate))
  const cold = sum(sessions.map(({ cold_usd = 0 }) => cold_usd))
  const isPriced = calls === 0 || estimated_cost_usd !== null || reported > 0
  return {
    sessions,
    count,
    wasCutShort,
    calls: calls / count,
    tokens: tokenSum(tokens) / count,
    cost_usd: isPriced ? ((estimated_cost_usd ?? 0) + reported - cold) / count : null,
    cold_usd: cold / count,
    isCostComplete: !wasCutShort && (calls === 0 || cost_status === 'complete'),
    replayed: records.some(({ origin }) => origin === 'replay'),
    duration_ms: mean(sessions.map((each) => each.duration_ms ?? 0)),
  }
}

const reportedBeyondEstimate = ({ cost_status, estimated_cost_usd, reported_cost_usd = 0 }: UsageRecord): number =>
  cost_status === 'complete' ? 0 : Math.max(0, reported_cost_usd - (estimated_cost_usd ?? 0))

export const together = (all: readonly PastExecutions[]): PastExecutions => ({
  sessions: all.flatMap(({ sessions }) => sessions),
  count: sum(all.map(({ count }) => count)),
  wasCutShort: all.some(({ wasCutShort }) => wasCutShort),
})
