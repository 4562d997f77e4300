import type { RunnerTestCase } from 'vitest'
import type { Settings } from '../../../domain/options.js'
import { isPlainTest } from '../test-options.js'

/** The names that `--side` or `--case` leaves, in the test's own order. */
export function selected(names: Iterable<string>, wanted: string[] | undefined): string[] {
  const kept = wanted && new Set(wanted)
  return [...names].filter((name) => kept?.has(name) ?? true)
}

/**
 * `--side` and `--case` run a part of an experiment, and a plain test is part of none.
 * Call it as the test is declared, so that Vitest also skips the hooks of suites that are left empty.
 */
export function skipIfUnselected(task: RunnerTestCase, { sides, cases, abPilot }: Settings): void {
  if (!sides && !cases && !abPilot) return
  if (isPlainTest(task) && task.mode !== 'todo') task.mode = 'skip'
}
