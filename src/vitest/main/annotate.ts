import type { TestModule } from 'vitest/node'
import type { Test, Totals } from '../../domain/schema.js'
import type { LiveRun } from '../../run/live-run.js'
import { callsText, cost, tokenCount } from '../../views/figures.js'
import { fileTaskOf } from '../internals.js'
import { testsIn } from '../worker/test-names.js'

const ANNOTATION_TYPE = 'quickstarted'

type Usage = Totals & { executions: number; failed_executions: number }

/** Puts each test's usage in its `meta` and its annotations, for the reporters that write when the run ends. */
export function annotate(modules: readonly TestModule[], run: LiveRun): void {
  for (const module of modules) {
    if (!run.hasTestsIn(module.id)) continue
    for (const task of testsIn(fileTaskOf(module))) {
      const test = run.builtTest(module.id, task.id)
      if (!test) continue
      const usage = usageOf(test)
      ;(task.meta as { quickstarted_usage?: Usage }).quickstarted_usage = usage
      task.annotations.push({ type: ANNOTATION_TYPE, message: describe(usage) })
    }
  }
}

function usageOf({ totals, executions, sides }: Test): Usage {
  const counts = { executions: 0, failed_executions: 0 }
  for (const { side, failure } of executions) {
    // The hooks around an `ab` are no execution of a side.
    if (sides && side === null) continue
    counts.executions++
    if (failure) counts.failed_executions++
  }
  return Object.assign({}, totals, counts)
}

function describe(usage: Usage): string {
  const { calls, not_billed, executions, failed_executions } = usage
  const parts: string[] = []
  if (calls > 0) parts.push(`${callsText(usage, 'model call')}, ${tokenCount(usage)} tokens, ${cost(usage)}`)
  if (not_billed) parts.push(`${callsText(not_billed, 'model call')} not billed, ${tokenCount(not_billed)} tokens`)
  if (parts.length === 0) parts.push('no model call')
  if (executions > 1 && failed_executions > 0) parts.push(`${failed_executions} of ${executions} executions failed`)
  return parts.join('; ')
}
