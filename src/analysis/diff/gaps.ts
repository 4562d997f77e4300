import { groupBy } from '../../basics/groups.js'
import { plural } from '../../basics/numbers.js'
import type { Evidence, Execution } from '../../domain/schema.js'
import { isGraded, isMissing } from '../../verdicts/trial.js'
import { lackedRecording, repetitionsOf } from '../repetitions.js'
import type { RowChange } from './change.js'
import { whyUnusual } from './failed-calls.js'
import type { Matched } from './match.js'
import { lossesFromReplacing } from './replaced.js'
import type { DiffRow } from './rows.js'
import type { Thresholds } from './usage.js'

/** What the gate lets pass. */
export interface Allowances {
  thresholds: Thresholds
  /** Tokens and costs that are not known in full. */
  allowUnknown?: boolean
  /** A BEFORE that has nothing to compare with. */
  optionalBefore?: boolean
  /** Added tests that are dearer or worse than those that are gone, other judges, and scores that are gone. */
  allowReplaced?: boolean
}

export const isPartial = ({ run }: Evidence): boolean => run.filtered || run.status === 'interrupted'

/** Evidence lists only the tests that used a model, so one that broke before its first call is just a number. */
const failedWithoutCalls = ({ run, tests }: Evidence): number =>
  Math.max(0, (run.tests_failed ?? 0) - tests.filter(({ outcome }) => outcome === 'failed').length)

/**
 * Why the cost of AFTER may be less than that of the whole suite. BEFORE cannot vouch for a filtered run: it lacks the
 * added tests, which are what the ceiling is for.
 */
export function whyNotWhole(newer: Evidence): string | undefined {
  if (newer.run.failed_files || failedWithoutCalls(newer) > 0) return 'some tests of AFTER failed before their calls'
  if (isPartial(newer)) return 'AFTER ran only part of it. Give a run without filters, or the merge of all its shards'
  const isLost = (attempts: Execution[]) => attempts.some(isMissing) && !attempts.some(isGraded)
  const lacking = newer.tests.filter(({ executions }) => repetitionsOf(executions).some(isLost))
  return lacking.length > 0
    ? `AFTER lacks results in ${some(lacking)}, which would have cost more. Run it again`
    : whyUnusual(newer.tests.flatMap(({ executions }) => executions))
}

function lostScores(tests: readonly RowChange[]): string[] {
  const losers = tests.filter(({ scores }) => scores.some(({ lost }) => lost))
  const name = losers[0]?.scores.find(({ lost }) => lost)?.name
  return losers.length > 0
    ? [
        `AFTER lacks most or all of a score in ${some(losers)}: "${name}". Give it with usage.score, or pass --allow-replaced`,
      ]
    : []
}

/** One line for each pair of judges. */
function changedJudges(tests: readonly RowChange[]): string[] {
  const named = (models: string[]) => models.join(' and ') || 'no model'
  const changed = tests.flatMap(({ id, judges }) =>
    judges ? { id, change: `from ${named(judges.before)} to ${named(judges.after)}` } : [],
  )
  return [...groupBy(changed, ({ change }) => change)].map(
    ([change, alike]) =>
      `the judge changed ${change} in ${some(alike)}, so the scores cannot be compared. Run BEFORE with the same judge, or pass --allow-replaced`,
  )
}

/** The sides of an experiment are one test. */
function some(tests: readonly { id: string }[]): string {
  const ids = [...new Set(tests.map(({ id }) => id))]
  return ids.length === 1 ? (ids[0] ?? '') : `${plural(ids.length, 'test')}, such as ${ids[0]}`
}

/** A run that lacked a recording stopped short of calls that it would have made. */
export function doubtAboutSuite({ warnings, tests }: Evidence): string | undefined {
  const missed =
    warnings.some(({ code }) => code === 'replay_miss') ||
    tests.some(({ executions }) => executions.some(lackedRecording))
  return missed ? 'a call had no recording' : undefined
}

/** Tests that a filter left out are no gap. Those of a shard or a CI job whose evidence was never merged are. */
function mayLackJob({ run }: Evidence, absent: number): boolean {
  const [isMerged, lacksShard] = [run.merged_from.length > 0, run.filtered_by.includes('shard')]
  return absent > 0 ? lacksShard || (isMerged && run.filtered) : lacksShard && isMerged
}

/** One line for each cause. Unknown tokens imply an unknown cost. */
export function unknownFigures(tests: readonly RowChange[]): string[] {
  const doubted = tests.flatMap(({ id, unknown: [first] }) => (first ? { id, ...first } : []))
  return [...groupBy(doubted, ({ figure, reason }) => `${figure} ${reason}`).values()].map((alike) => {
    const [{ figure, reason }] = alike
    return `${figure === 'tokens' ? 'tokens were' : 'cost was'} not compared in ${some(alike)}: ${reason}`
  })
}

/** What could not be compared. A serious gap leaves a regression possible. */
export function gapsOf(
  older: Evidence | null,
  newer: Evidence,
  matched: Matched,
  { tests, lacking }: { tests: RowChange[]; lacking: DiffRow[] },
  allowed: Allowances,
) {
  const { pairs, added, absent, unmeasured, withoutBaseline, missed, excluded } = matched
  const serious: string[] = []
  const harmless: string[] = []
  const warned = (code: string) => newer.warnings.some((warning) => warning.code === code)

  if (!older) harmless.push('there is no BEFORE, so nothing was compared')
  else if (pairs.length === 0 && absent.length + added.length > 0) {
    const excused = allowed.optionalBefore && (added.length > 0 || absent.length === 0)
    const kind = excused ? harmless : serious
    kind.push('the runs have no test in common that both could measure')
  }
  if (newer.tests.length === 0 && newer.run.tests_skipped) {
    serious.push('AFTER skipped some tests, and ran none that uses a model. Set the keys that they check for')
  }
  if (newer.run.status === 'interrupted') serious.push(`AFTER was interrupted: ${newer.run.stop_reason}`)
  if (mayLackJob(newer, absent.length))
    serious.push('AFTER lacks a shard or a job of the run. Merge the evidence of all of them')
  for (const file of newer.run.failed_files ?? []) serious.push(`${file} failed in AFTER before its tests ran. Fix it`)
  if (absent.length > 0 && failedWithoutCalls(newer) > 0) {
    serious.push(
      `${plural(failedWithoutCalls(newer), 'test')} failed in AFTER before any call, and may be among the absent`,
    )
  }
  if (missed.length > 0) serious.push(`AFTER lacked a recording in ${some(missed)}. Record it with --mode auto`)
  else if (warned('replay_miss')) serious.push('AFTER lacked a recording outside its tests. Record it with --mode auto')
  if (warned('journal_failed')) serious.push('AFTER could not save all of its calls. Run it again')
  if (unmeasured.length > 0) serious.push(`AFTER reached no verdict in ${some(unmeasured)}. Run it again`)
  const replacing = allowed.allowReplaced ? harmless : serious
  replacing.push(...lostScores(tests), ...changedJudges(tests))
  const skipsMore = (newer.run.tests_skipped ?? 0) > (older?.run.tests_skipped ?? 0) && !isPartial(newer)
  if (skipsMore && pairs.length > 0 && absent.length > pairs.length) {
    replacing.push(
      'AFTER skipped more tests, and lacks most of those that use a model. Set the keys that they check for, or pass --allow-replaced',
    )
  }
  if (lacking.length > 0) serious.push(`AFTER lacks enough results to hide a loss in ${some(lacking)}. Run it again`)

  if (older?.run.status === 'interrupted') harmless.push(`BEFORE was interrupted: ${older.run.stop_reason}`)
  if (older?.run.filtered && added.length > 0) harmless.push('BEFORE was filtered, so the added tests may not be new')
  if (withoutBaseline.length > 0)
    harmless.push(`BEFORE reached no verdict in ${some(withoutBaseline)}, so only the ceiling gates that`)
  if (isPartial(newer) && absent.length > 0) harmless.push(`${plural(absent.length, 'test')} did not run in AFTER`)
  if (excluded > 0) harmless.push(`the pass rates of AFTER leave out ${plural(excluded, 'execution')}`)
  if (!isPartial(newer)) replacing.push(...doubtAboutReplaced(matched, allowed))
  return { serious, harmless }
}

/** A renamed test is one that is gone and one that was added, so what came must be no worse than what went. */
function doubtAboutReplaced({ replaced }: Matched, { thresholds, allowUnknown = false }: Allowances): string[] {
  const losses = lossesFromReplacing(replaced, thresholds, allowUnknown)
  if (losses.length === 0) return []
  const [fresh, gone] = [replaced.fresh, replaced.gone].map((rows) => some(rows.map(({ label }) => ({ id: label }))))
  return [
    `what was added (${fresh}) may be a new name for what is gone (${gone}), and it ${losses.join(' and ')}. Rename in a change of its own, or pass --allow-replaced`,
  ]
}
