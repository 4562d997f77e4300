import { expenseOf } from '../analysis/expense.js'
import { dollars, exclusions, integer, plural } from '../basics/numbers.js'
import { countExclusions, trialsOf } from '../domain/pass-rate.js'
import { recordsOfAll, recordsOfRun } from '../domain/raw.js'
import type { Evidence, Totals, UsageRecord } from '../domain/schema.js'
import { totalsOf } from '../domain/tally.js'
import { tokenSum } from '../domain/tokens.js'
import { rejectedStatuses } from './failure-text.js'
import { callsSeen, callsText, cost, tokenLine } from './figures.js'
import { isCompareTest } from './outcome.js'

/** Why the totals may leave out some of the run's spend. Empty if they are complete. */
export function shortfalls(evidence: Evidence): string[] {
  const { run, totals, models_without_pricing, models } = evidence
  const { unmetered = 0 } = totals
  const withoutUsage = totals.calls_without_usage - unmetered
  const unpriced = models_without_pricing.filter((model) => models[model]?.calls).length
  const failedFiles = run.failed_files ?? []
  const reasons: string[] = []
  if (run.status === 'interrupted') reasons.push(`the run was interrupted: ${run.stop_reason}`)
  if (failedFiles.length > 0) {
    reasons.push(`${plural(failedFiles.length, 'file')} failed before all tests in them ran, such as ${failedFiles[0]}`)
  }
  if (unpriced > 0) reasons.push(`${plural(unpriced, 'model')} without a price`)
  if (withoutUsage > 0) reasons.push(`${plural(withoutUsage, 'call')} without usage`)
  if (unmetered > 0) reasons.push('not every process was metered')
  if (totals.cost_status === 'partial' && unpriced + totals.calls_without_usage === 0) {
    reasons.push('some calls are priced only in part')
  }
  return reasons
}

export function shortfallLines(evidence: Evidence): string[] {
  const reasons = shortfalls(evidence)
  return reasons.length > 0 ? [`incomplete: ${reasons.join('; ')}`] : []
}

function testsText({ tests, run }: Evidence): string {
  const compared = tests.length === 1 ? tests.find(isCompareTest) : undefined
  if (compared) {
    return `${plural(compared.experiment?.cases?.length ?? 0, 'test')} on ${plural(compared.sides?.length ?? 0, 'side')}`
  }
  if (run.tests_run === null || run.tests_run <= tests.length) return plural(tests.length, 'test')
  return `${integer(tests.length)} of ${plural(run.tests_run, 'test')}`
}

export function title(evidence: Evidence): string {
  const { totals, run } = evidence
  const calls = callsSeen(totals) + (totals.not_billed ? callsSeen(totals.not_billed) : 0)
  if (calls === 0) return 'quickstarted: no model call was captured'
  const filtered = run.filtered ? ', a filtered run' : ''
  const repeated = (run.repeat ?? 1) > 1 ? `, with repeat ${run.repeat}` : ''
  return `quickstarted: ${plural(calls, 'model call')} in ${testsText(evidence)}${filtered}${repeated}`
}

/** The whole summary of a run that made no call, and only started unmetered programs that had no vendor's key. */
export function unwatchedLine(evidence: Evidence): string | undefined {
  const { totals, tests, warnings, run } = evidence
  const { unmetered = 0 } = totals
  const hasMore = warnings.length > 1 || run.status === 'interrupted' || tests.some(({ sides }) => sides)
  if (unmetered === 0 || hasMore || !recordsOfRun(evidence).every(({ keyless }) => keyless)) return undefined
  return `${title(evidence)}; ${plural(unmetered, 'program')} ${unmetered === 1 ? 'was' : 'were'} not watched`
}

function reportedCostLine(usd: number, totals: Totals): string {
  const { calls, calls_with_reported_cost = 0 } = totals
  const share =
    calls_with_reported_cost < calls ? `, by ${integer(calls_with_reported_cost)} of ${callsText(totals)}` : ''
  return `reported cost: ${dollars(usd)}${share}`
}

/** A mock's counts are made up, so only replayed calls would have cost anything. */
function notBilledLines(records: readonly UsageRecord[]): string[] {
  const unbilled = ['replay', 'mock'].map((origin) => expenseOf(records.filter((record) => record.origin === origin)))
  return unbilled.flatMap(({ replayed, totals }) => {
    if (totals.calls === 0) return []
    const tokens = tokenSum(totals.tokens) > 0 ? `, ${tokenLine(totals)}` : ''
    const wouldCost = replayed && totals.estimated_cost_usd !== null ? `; would have cost ${cost(totals)}` : ''
    return `not billed: ${callsText(totals)} ${replayed ? 'replayed' : 'mocked'}${tokens}${wouldCost}`
  })
}

/** `totals` are those of `records`. */
export function totalLines(totals: Totals, records: readonly UsageRecord[]): string[] {
  const { not_billed, estimated_cost_usd, reported_cost_usd, premium_requests } = totals
  const lines: string[] = []
  if (totals.calls > 0) lines.push(`tokens: ${tokenLine(totals)}`)
  if (estimated_cost_usd !== null) lines.push(`estimated cost: ${cost(totals)}`)
  if (reported_cost_usd !== undefined) lines.push(reportedCostLine(reported_cost_usd, totals))
  if (premium_requests !== null) lines.push(`premium requests: ${premium_requests}`)
  if (not_billed) lines.push(...notBilledLines(records))
  return lines
}

/** What else a reader needs to know to read the totals. */
export function notesOnTotals(evidence: Evidence): string[] {
  const { tests, outside_tests, run, totals } = evidence
  const loopback = recordsOfRun(evidence).filter((record) => record.loopback && record.origin === 'live').length
  const outside = totalsOf(recordsOfAll(outside_tests))
  const left = exclusions(countExclusions(tests.flatMap((test) => trialsOf(test))))
  const lines: string[] = []
  if (loopback > 0) lines.push(`${plural(loopback, 'call')} to loopback, counted as live (see mockHosts)`)
  if (outside.calls > 0) {
    const spent = outside.estimated_cost_usd ? `, ${cost(outside)}` : ''
    lines.push(`outside tests: ${callsText(outside)}${spent}, included above`)
  }
  if (left !== '') lines.push(`left out of pass rates: ${left}`)
  const failedCalls = tests.flatMap(({ executions }) => executions.flatMap(({ failed_call }) => failed_call ?? []))
  if (failedCalls.length > 0) {
    lines.push(
      `${plural(failedCalls.length, 'execution')} passed without the answer to a call (${failedCalls[0]}), so the usage is not that of a healthy run`,
    )
  }
  if (run.fetch_cache_hits > 0) lines.push(`fetch cache: ${plural(run.fetch_cache_hits, 'hit')}`)
  if (totals.calls === 0 && !totals.not_billed && tests.length === 0 && run.tests_run !== 0) {
    lines.push('a program that is not Node needs usage.env(), and a stubbed fetch or SDK is not seen')
  }
  return [...lines, ...rateLimitLines(evidence)]
}

/** Counts the 429s of a run, apart from those for used-up credit, which a slower pace would not mend. */
function rateLimitLines({ run, tests, outside_tests }: Evidence): string[] {
  if (run.mode === 'replay') return []
  const executions = tests.flatMap((test) => test.executions).filter(({ missing }) => missing !== 'account')
  const rejections = [...executions, ...outside_tests].flatMap(rejectedStatuses).filter((status) => status === 429)
  if (rejections.length === 0) return []
  const lost = executions.filter(({ failure }) => failure?.kind === 'vendor' && failure.name === '429').length
  const loss = lost > 0 ? `, which cost ${plural(lost, 'execution')}` : ''
  return [
    `rate limit: ${plural(rejections.length, 'attempt')} got a 429${loss}; set rateLimit or --rpm below the vendor's limit`,
  ]
}
