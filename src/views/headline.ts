import { expenseOf } from '../analysis/expense.js'
import { dollars, exclusions, integer, plural } from '../basics/numbers.js'
import { countExclusions, trialsOf } from '../domain/pass-rate.js'
import { recordsOfAll, recordsOfRun } from '../domain/raw.js'
import type { Evidence, Execution, Test, Totals, UsageRecord } from '../domain/schema.js'
import { totalsOf } from '../domain/tally.js'
import { tokenSum } from '../domain/tokens.js'
import { isGraded } from '../verdicts/trial.js'
import { rejectedStatuses } from './failure-text.js'
import { callsSeen, callsText, cost, someOf, tokenLine } from './figures.js'

/** Why the figures are less than the whole story. Empty if they are the whole story. */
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

/** The one test of `compare`, which is in no file and has the suite's tests as its cases. */
export const isWholeSuite = ({ file }: Test): boolean => file === ''

function testsText({ tests, run }: Evidence): string {
  const compared = tests.length === 1 ? tests.find(isWholeSuite) : undefined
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

/** All that there is to say of a run which has shown no sign of a model: no call, and no vendor's key. */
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
export function remarks(evidence: Evidence): string[] {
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

/** Counts the 429s of a run, and names the remedy. Those that mean that the credit is used up are left out. */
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

export interface RunOutcome {
  state: 'passed' | 'failed' | 'interrupted' | 'neutral'
  headline: string
  /** What the tests that used a model do not show. */
  notes: string[]
}

const MOST_NAMES = 3

/** Whether the run passed, as Vitest's exit code says. */
export function runOutcomeOf({ run, tests }: Evidence): RunOutcome {
  const { failed_files = [], failed_hooks = [], failed_without_calls = [], unhandled_errors, tests_skipped } = run
  const notes: string[] = []
  if (failed_without_calls.length > 0)
    notes.push(`failed without a model call: ${someOf(failed_without_calls, MOST_NAMES)}`)
  if (failed_hooks.length > 0) notes.push(`a hook failed after the tests of ${someOf(failed_hooks, MOST_NAMES)}`)
  if (unhandled_errors) notes.push(`${plural(unhandled_errors, 'unhandled error')} failed the run`)
  if (tests_skipped) notes.push(`${plural(tests_skipped, 'test')} skipped${run.filtered ? ' or filtered out' : ''}`)

  const ran = tests.filter(({ outcome }) => outcome !== 'skipped')
  // Without the run's own count, only the tests that used a model are known.
  const all = run.tests_failed === undefined ? ran.length : (run.tests_run ?? ran.length)
  const failed = run.tests_failed ?? ran.filter(({ outcome }) => outcome === 'failed').length
  const outcome = (state: RunOutcome['state'], headline: string) => ({ state, headline, notes })
  if (failed > 0) return outcome('failed', `${integer(failed)} of ${plural(all, 'test')} failed`)
  if (failed_files.length > 0) return outcome('failed', `${plural(failed_files.length, 'file')} failed`)
  if (failed_hooks.length > 0) return outcome('failed', 'Failed in a hook')
  if (unhandled_errors) return outcome('failed', 'Failed on an unhandled error')
  if (run.status === 'interrupted') return outcome('interrupted', 'Interrupted')
  // A comparison passes whatever becomes of its tests.
  const compared = tests.find(isWholeSuite)
  if (compared) return outcome('neutral', passedText(trialsOf(compared)))
  return all === 0 ? outcome('neutral', 'No test ran') : outcome('passed', `${plural(all, 'test')} passed`)
}

/** An execution whose result is missing has not passed, even if it ran to its end. */
export function passedText(trials: readonly Execution[]): string {
  const passed = trials.filter((trial) => trial.classification === 'passed' && isGraded(trial))
  return `${integer(passed.length)} of ${plural(trials.length, 'execution')} passed`
}
