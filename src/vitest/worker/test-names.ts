import type { RunnerTask, RunnerTestCase, RunnerTestFile } from 'vitest'
import { fullNameOf } from '../older-versions.js'

/** `langsmith/vitest` ends every name with an id that is new in each run. */
const RANDOM_ENDING = /, test_id=[\da-f]+$/

/** A test's name with those of its suites, as evidence and recordings know it from run to run. */
export const nameOf = (task: RunnerTestCase): string => fullNameOf(task).replace(RANDOM_ENDING, '')

const repeatsByFile = new WeakMap<RunnerTestFile, Map<RunnerTask, number>>()

/** Which of the tests with this full name in its file the test is, counting from 1. Skipped ones count too. */
export function occurrenceOf(task: RunnerTestCase): number {
  let repeats = repeatsByFile.get(task.file)
  if (!repeats) {
    repeats = findRepeats(task.file)
    repeatsByFile.set(task.file, repeats)
  }
  return repeats.get(task) ?? 1
}

function findRepeats(file: RunnerTestFile): Map<RunnerTask, number> {
  const seen = new Map<string, number>()
  const repeats = new Map<RunnerTask, number>()
  for (const task of testsIn(file)) {
    const name = nameOf(task)
    const occurrence = (seen.get(name) ?? 0) + 1
    seen.set(name, occurrence)
    if (occurrence > 1) repeats.set(task, occurrence)
  }
  return repeats
}

/** The tests at any depth, in the order that they were declared. */
export function testsIn(task: RunnerTask, into: RunnerTestCase[] = []): RunnerTestCase[] {
  if (task.type === 'suite') for (const inner of task.tasks) testsIn(inner, into)
  else into.push(task)
  return into
}
