import type { RunnerTestCase } from 'vitest'
import type { AbExecution } from './ab-execution.js'
import { runtime } from './fixture.js'

/**
 * Makes `expect.soft` fail only the execution that called it, and gives the function that undoes this.
 * Vitest marks the test as failed and pushes onto its errors, still in the caller's async context:
 * https://github.com/vitest-dev/vitest/blob/main/packages/expect/src/utils.ts
 */
export function catchSoftFailures({ result }: RunnerTestCase, open: ReadonlySet<AbExecution>): () => void {
  if (!result) return () => {}
  const errors = result.errors ?? []
  let { state } = result

  const push = (error: (typeof errors)[number]): number => {
    const execution = runtime.scopes.getStore()?.session?.execution
    const running = [...open]
    const inSide = execution !== undefined && execution.plan.position.side !== null
    // Code outside every execution's context, such as an event listener, can only be placed while one runs alone.
    const owner = inSide ? running.find((each) => each.metered === execution) : soleOf(running)
    if (owner) owner.errors.push(error)
    else if (!inSide || execution.outcome?.classification === 'passed') {
      // No execution can take it, so it fails the test. One that has failed already needs no more.
      state = 'fail'
      errors[errors.length] = error
    }
    result.state = state
    return errors.length
  }
  // Not enumerable, since Vitest sends the result to the main process.
  result.errors = Object.defineProperty(errors, 'push', { value: push, configurable: true })

  return () => {
    Reflect.deleteProperty(errors, 'push')
    if (errors.length === 0) result.errors = undefined
  }
}

const soleOf = <T>(items: T[]): T | undefined => (items.length === 1 ? items[0] : undefined)
