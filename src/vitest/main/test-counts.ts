import type { RunnerTask } from 'vitest'
import type { TestModule } from 'vitest/node'
import { pathFrom } from '../../basics/paths.js'
import type { Run } from '../../model/schema.js'
import { fileTaskOf } from '../internals.js'

/** How many tests ran and failed, and in which files some could not run. `modules` is absent if the run was killed. */
export function countTests(
  modules: readonly TestModule[] | undefined,
  root: string,
): Pick<Run, 'tests_run' | 'tests_failed' | 'failed_files'> {
  if (!modules) return { tests_run: null }
  const counts = { tests_run: 0, tests_failed: 0 }
  const failedFiles = new Set<string>()
  const visit = (task: RunnerTask): void => {
    if (task.type === 'suite') {
      if (keptTestsFromRunning(task)) failedFiles.add(pathFrom(root, task.file.filepath))
      task.tasks.forEach(visit)
    } else if (task.result && task.result.state !== 'skip') {
      counts.tests_run++
      if (task.result.state === 'fail') counts.tests_failed++
    }
  }
  modules.map(fileTaskOf).forEach(visit)
  return failedFiles.size > 0 ? { ...counts, failed_files: [...failedFiles].sort() } : counts
}

/** An error at import or in `beforeAll` is the suite's own, and leaves it with no test that ran. */
function keptTestsFromRunning(suite: RunnerTask): boolean {
  return Boolean(suite.result?.errors?.length) && !hasRun(suite)
}

function hasRun(task: RunnerTask): boolean {
  if (task.type === 'suite') return task.tasks.some(hasRun)
  return task.result?.state === 'pass' || task.result?.state === 'fail'
}
