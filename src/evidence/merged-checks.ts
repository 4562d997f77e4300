import { groupBy } from '../basics/groups.js'
import type { RawExecution, RawTest } from '../domain/raw.js'

/** A check that proves to fail on every side says nothing of them, so the passes before it count after all. */
export function withChecksWeighed(test: RawTest): RawTest {
  const sides = test.experiment?.declared_sides
  if (!sides) return test
  const keyOf = (execution: RawExecution) => `${execution.failed_checks} ${execution.case}`
  const inDoubt = groupBy(
    test.executions.filter(({ failed_checks }) => failed_checks),
    keyOf,
  )
  const failsEverywhere = (execution: RawExecution) =>
    sides.every((side) => inDoubt.get(keyOf(execution))?.some(({ name }) => name === side))
  const executions = test.executions.map((execution) => {
    if (!execution.failed_checks || !failsEverywhere(execution)) return execution
    const missing = execution.missing === 'unchecked' ? undefined : execution.missing
    return { ...execution, missing, failed_checks: undefined }
  })
  return { ...test, executions }
}
