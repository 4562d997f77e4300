import type { TestModule } from 'vitest/node'
import { plural } from '../../basics/numbers.js'
import { pathFrom } from '../../basics/paths.js'
import { testId } from '../../model/raw.js'
import type { Evidence, Test } from '../../model/schema.js'
import { cost, tokenCount } from '../../views/figures.js'
import { testTaskOf } from '../internals.js'
import { occurrenceOf } from '../worker/test-names.js'

const ANNOTATION_TYPE = 'quickstarted'

/** Puts each test's usage in its `meta` and its annotations, for the reporters that write when the run ends. */
export function annotate(modules: readonly TestModule[], { tests }: Evidence, root: string): void {
  const byId = new Map(tests.map((test) => [test.id, test]))
  const files = new Set(tests.map(({ file }) => file))
  for (const module of modules) {
    const file = pathFrom(root, module.moduleId)
    if (!files.has(file)) continue
    for (const testCase of module.children.allTests()) {
      const task = testTaskOf(testCase)
      const test = byId.get(testId(module.project.name, file, task.fullTestName, occurrenceOf(task)))
      if (!test) continue
      const usage = { ...test.totals, ...countExecutions(test) }
      Object.assign(task.meta, { quickstarted_usage: usage })
      task.annotations.push({ type: ANNOTATION_TYPE, message: describe(usage) })
    }
  }
}

/** The hooks around an `ab` are no execution of a side. */
function countExecutions({ executions, sides }: Test): { executions: number; failed_executions: number } {
  const own = executions.filter(({ side }) => !sides || side !== null)
  return { executions: own.length, failed_executions: own.filter(({ failure }) => failure).length }
}

function describe(usage: Test['totals'] & ReturnType<typeof countExecutions>): string {
  const { calls, not_billed, executions, failed_executions } = usage
  const parts: string[] = []
  if (calls > 0) parts.push(`${plural(calls, 'model call')}, ${tokenCount(usage)} tokens, ${cost(usage)}`)
  if (not_billed) parts.push(`${plural(not_billed.calls, 'model call')} not billed, ${tokenCount(not_billed)} tokens`)
  if (parts.length === 0) parts.push('no model call')
  if (executions > 1 && failed_executions > 0) parts.push(`${failed_executions} of ${executions} executions failed`)
  return parts.join('; ')
}
