import { inspect } from 'node:util'
import type { RunnerTask, RunnerTestCase } from 'vitest'
import type { TestModule } from 'vitest/node'
import { object, text } from '../../basics/json.js'
import { pathFrom } from '../../basics/paths.js'
import { sortedIfAny } from '../../basics/text.js'
import type { RawTest } from '../../domain/raw.js'
import type { Run } from '../../domain/schema.js'
import { digestOfTests } from '../../evidence/test-digest.js'
import type { RunnerResults } from '../../run/live-run.js'
import { fileTaskOf } from '../internals.js'
import { idOf, testsIn } from '../worker/test-names.js'

export const isUnfinished = (module: TestModule): boolean => ['pending', 'queued'].includes(module.state())

export function resultsOf(modules: readonly TestModule[], errors: readonly unknown[], root: string): RunnerResults {
  return {
    counts: (metered) => ({ ...countTests(modules, metered, root), unhandled_errors: errors.length || undefined }),
    hasUnfinishedFile: modules.some(isUnfinished),
  }
}

/** How the tests ended, and what failed beside them. */
function countTests(modules: readonly TestModule[], metered: readonly RawTest[], root: string): Partial<Run> {
  const files = modules.map(fileTaskOf)
  const tests = files.flatMap((file) => testsIn(file))
  const ran = tests.filter(({ result }) => result && result.state !== 'skip')
  const failed = ran.filter(({ result }) => result?.state === 'fail')
  const meteredIds = new Set(metered.map(({ id }) => id))
  const withoutCalls = (some: RunnerTestCase[]) =>
    some.map((test) => idOf(test, root)).filter((id) => !meteredIds.has(id))
  const passedIn = (file: RunnerTask) => testsIn(file).filter(({ result }) => result?.state === 'pass')
  // `plan` reads `passed_without_calls` to tell unit tests from new ones, which matters only where a run has both kinds.
  const isMixed = metered.length > 0 && metered.length < ran.length
  const passedByFile = isMixed ? files.map((file) => withoutCalls(passedIn(file))).filter((ids) => ids.length > 0) : []
  const failedSuites = files.flatMap(suitesWithErrors)
  const filesOf = (suites: RunnerTask[]) => sortedIfAny(suites.map(({ file }) => pathFrom(root, file.filepath)))
  return {
    tests_run: ran.length,
    tests_failed: failed.length,
    tests_skipped: tests.length - ran.length || undefined,
    failed_without_calls: sortedIfAny(withoutCalls(failed)),
    passed_without_calls: sortedIfAny(passedByFile.map(digestOfTests)),
    // An error at import or in `beforeAll` is the suite's own, and leaves it with no test that ran.
    failed_files: filesOf(failedSuites.filter((suite) => !hasRun(suite))),
    failed_hooks: filesOf(failedSuites.filter(hasRun)),
  }
}

export function suitesWithErrors(task: RunnerTask): RunnerTask[] {
  if (task.type !== 'suite') return []
  const inner = task.tasks.filter(({ type }) => type === 'suite').flatMap(suitesWithErrors)
  return task.result?.errors?.length ? [task, ...inner] : inner
}

export const hasRun = (suite: RunnerTask): boolean =>
  testsIn(suite).some(({ result }) => result?.state === 'pass' || result?.state === 'fail')

/** An error that comes from a worker is a bare object, which cannot be made a string. */
export const firstLineOf = (error: unknown): string =>
  (text(object(error).message) ?? inspect(error)).trim().split('\n', 1)[0] ?? ''
