import type { RunnerTestCase, TestContext } from 'vitest'
import { RUNTIME } from '../../basics/shared-keys.js'
import { type Host, NO_SCOPES, type Scopes } from '../../context/host.js'
import { DEFAULT_SETTINGS } from '../../domain/options.js'
import { Meter } from '../../meter/meter.js'
import type { Thrown } from '../../meter/outcome.js'
import { createUsage, type Usage } from '../../usage/usage.js'
import type { Sources } from '../../wiring/install.js'
import { failureOf } from './failure.js'
import { type Assignment, TestRun } from './test-run.js'

// Each bundle has its own copy of this module, and they all need the same runtime.
const slots = globalThis as { [RUNTIME]?: Runtime }

export const installedRuntime = (): Runtime | undefined => slots[RUNTIME]

/** Knows which file and which tests are running in this worker. */
export class Runtime implements Host {
  meter = new Meter(DEFAULT_SETTINGS)
  readonly tests = new Map<RunnerTestCase, TestRun>()
  /** Absent in a browser, where nothing is captured. */
  sources: Sources | undefined

  constructor(readonly scopes: Scopes = NO_SCOPES) {
    Object.defineProperty(slots, RUNTIME, { value: this, configurable: true })
  }

  /** Vitest keeps every test's context, so `usage` is made only for one that asks. Others then leave nothing behind. */
  readonly usageProperty = lazyUsage((task) => {
    const session = this.tests.get(task)?.attempt?.session ?? this.scopes.getStore()?.session?.execution.root
    return createUsage(this, session ?? this.meter.outside.root)
  })

  failureOf(error: unknown): Thrown {
    return failureOf(error, this.meter.settings.root)
  }

  startTest(task: RunnerTestCase, assignment?: Assignment): TestRun {
    const test = new TestRun(this, task, assignment)
    this.tests.set(task, test)
    return test
  }
}

function lazyUsage(make: (task: RunnerTestCase) => Usage): PropertyDescriptor {
  // A fixture that is called `usage` sets it.
  function set(this: TestContext, value: Usage): void {
    Object.defineProperty(this, 'usage', { value, writable: true, enumerable: true, configurable: true })
  }
  function get(this: TestContext): Usage {
    const usage = make(this.task)
    set.call(this, usage)
    return usage
  }
  return { get, set, enumerable: true, configurable: true }
}
