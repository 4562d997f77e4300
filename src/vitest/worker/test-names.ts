import type { RunnerTask, RunnerTestCase, RunnerTestFile } from 'vitest'
import { pathFrom } from '../../basics/paths.js'
import type { TestIdentity } from '../../domain/identity.js'
import { testId } from '../../domain/raw.js'
import { fullNameOf } from '../older-versions.js'

/** `langsmith/vitest` ends every name with an id that is new in each run. */
const RANDOM_ENDING = /, test_id=[\da-f]+$/

/** A test's name with those of its suites, as evidence and recordings know it from run to run. */
export const nameOf = (task: RunnerTestCase): string => fullNameOf(task).replace(RANDOM_ENDING, '')

/** A test's id in evidence. `root` is the workspace's. */
export const idOf = (task: RunnerTestCase, root: string): string =>
  testId(task.file.projectName ?? '', pathFrom(root, task.file.filepath), nameOf(task), occurrenceOf(task))

/** What its recordings know a test by. */
export const identityOf = (task: RunnerTestCase): TestIdentity => ({
  name: nameOf(task),
  title: task.name,
  occurrence: occurrenceOf(task),
})

const namesakesByFile = new WeakMap<RunnerTestFile, Map<RunnerTask, number>>()

/** Which of the tests with this full name in its file the test is, counting from 1. Skipped ones count too. */
export function occurrenceOf(task: RunnerTestCase): number {
  let namesakes = namesakesByFile.get(task.file)
  if (!namesakes) {
    namesakes = findNamesakes(task.file)
    namesakesByFile.set(task.file, namesakes)
  }
  return namesakes.get(task) ?? 1
}

function findNamesakes(file: RunnerTestFile): Map<RunnerTask, number> {
  const seen = new Map<string, number>()
  const namesakes = new Map<RunnerTask, number>()
  for (const task of testsIn(file)) {
    const name = nameOf(task)
    const occurrence = (seen.get(name) ?? 0) + 1
    seen.set(name, occurrence)
    if (occurrence > 1) namesakes.set(task, occurrence)
  }
  return namesakes
}

/** The tests at any depth, in the order that they were declared. */
export function testsIn(task: RunnerTask, into: RunnerTestCase[] = []): RunnerTestCase[] {
  if (task.type === 'suite') for (const inner of task.tasks) testsIn(inner, into)
  else into.push(task)
  return into
}
