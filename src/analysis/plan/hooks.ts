import { type Group, groupBy } from '../../basics/groups.js'
import { fileOfId, recordsOfAll } from '../../domain/raw.js'
import type { Evidence, Session } from '../../domain/schema.js'
import { COMPARE, isComparison } from '../../evidence/join-turns.js'
import { digestOfTests } from '../../evidence/test-digest.js'
import type { PastExecutions } from './average.js'

/** A file's calls outside its tests. Their average is one run of the file in each planned project. */
export interface PastHooks extends PastExecutions {
  /** They may have been made in other projects, where the same hook can call another model, or none. */
  isFromOtherProjects?: boolean
}

/** Test ids by file, and then by `[project] file`. */
export function idsByProject(ids: readonly string[]): Map<string, Map<string, Group<string>>> {
  const files = groupBy(ids, (id) => fileOfId(id).replace(/^\[.*?\] /, ''))
  return new Map([...files].map(([file, own]) => [file, groupBy(own, fileOfId)]))
}

/** By file. A session does not name its project, so the run's tests have to show which projects ran the file. */
export function hooksIn(evidence: Evidence, planned: ReturnType<typeof idsByProject>): [string, PastHooks][] {
  const { run, tests, outside_tests } = evidence
  const past = idsByProject(
    tests.flatMap(({ id, executions }) => (id === COMPARE ? executions.flatMap((each) => each.case ?? []) : id)),
  )
  const hasTurns = isComparison(evidence)
  // Each side of a comparison runs a file again, and so can each merged job.
  const jobs = run.filtered_by.includes('selection') ? Math.max(1, run.merged_from.length) : 1
  const sides = hasTurns ? (tests[0]?.sides?.length ?? 1) : 1
  const wasCutShort = run.status === 'interrupted'

  function sampleOf(file: string, sessions: Session[]): PastHooks {
    const projects = planned.get(file)
    if (!projects || projects.has(file)) {
      return { sessions, count: hasTurns ? sessions.length : Math.min(jobs, sessions.length), wasCutShort }
    }
    const ran = new Set(past.get(file)?.keys())
    for (const [project, ids] of projects) if (run.passed_without_calls?.includes(digestOfTests(ids))) ran.add(project)
    const leastProjects = Math.max(ran.size, hasTurns ? 1 : Math.ceil(sessions.length / jobs))
    const areSame =
      leastProjects === projects.size &&
      [...ran].every((project) => projects.has(project)) &&
      (!run.filtered || ran.size === projects.size)
    // A turn without a session may have made no call, or been left out by a search.
    const lacksTurns = hasTurns && ran.size > 1 && sessions.length < ran.size * sides
    const isFromOtherProjects = (!areSame || lacksTurns) && recordsOfAll(sessions).length > 0
    return { sessions, count: Math.max(sessions.length, ran.size) / projects.size, wasCutShort, isFromOtherProjects }
  }
  return [...groupBy(outside_tests, ({ file }) => file)].map(([file, sessions]) => [file, sampleOf(file, sessions)])
}
