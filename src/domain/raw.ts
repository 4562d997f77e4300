import type { Evidence, Execution, Run, Session, Test, UsageRecord, Warning } from './schema.js'

// Evidence without anything that is derived. Evidence itself fits these types, so it can be built again.

export type RawRecord = Omit<
  UsageRecord,
  'priced_as' | 'estimated_cost_usd' | 'cost_status' | 'cost_notes' | 'true_cost' | 'steady_cost_usd'
> & {
  /** The key of the prompt's outline in the run's folder. Profiling replaces it with what the outline shows. */
  outline?: string
  /** With `outline`, and gone with it: when a replayed call was really sent, in milliseconds. */
  recorded_at?: number
}

export interface RawSession extends Pick<Session, 'name' | 'role' | 'rejected'> {
  records: RawRecord[]
  children: RawSession[]
}

export type RawExecution = RawSession &
  Omit<Execution, keyof Session> & {
    /** For the terminal. It can quote a completion, so evidence leaves it out. */
    failure_message?: string
  }

export type RawTest = Omit<Test, 'pass_rate' | 'totals' | 'executions' | 'comparison'> & {
  executions: RawExecution[]
  /** Where a running search stands, for the terminal. What it has spent includes judges. */
  standing?: { best_bet: { side: string; chance: number } | null; spent: number; cost_unit: 'usd' | 'tokens' }
}

export interface RawRun {
  run: Run
  warnings: Warning[]
  tests: RawTest[]
  outside_tests: (RawSession & { file: string })[]
}

/** A session's own records and those of all its descendants. */
export function recordsOf<R>(session: Tree<R>, into: R[] = []): R[] {
  for (const record of session.records) into.push(record)
  for (const child of session.children) recordsOf(child, into)
  return into
}

/** A session's records, with those of its judges set apart. */
export function splitRecords<R>(session: Tree<R>, into = { own: [] as R[], judges: [] as R[] }): typeof into {
  for (const record of session.records) into.own.push(record)
  for (const child of session.children) {
    if (child.role === 'judge') recordsOf(child, into.judges)
    else splitRecords(child, into)
  }
  return into
}

export function recordsOfAll<R>(sessions: readonly Tree<R>[]): R[] {
  const records: R[] = []
  for (const session of sessions) recordsOf(session, records)
  return records
}

export function recordsOfRun({ tests, outside_tests }: Pick<Evidence, 'tests' | 'outside_tests'>): UsageRecord[] {
  const records: UsageRecord[] = []
  for (const { executions } of tests) for (const execution of executions) recordsOf(execution, records)
  for (const session of outside_tests) recordsOf(session, records)
  return records
}

interface Tree<R> {
  role?: Session['role']
  records: R[]
  children: Tree<R>[]
}

/** The part of a test's id that names its project and file. */
export const fileOfId = (id: string): string => id.split(' > ', 1)[0] ?? id

export const testId = (project: string, file: string, name: string, occurrence: number): string =>
  `${project ? `[${project}] ` : ''}${file} > ${name}${occurrence > 1 ? ` [#${occurrence}]` : ''}`
