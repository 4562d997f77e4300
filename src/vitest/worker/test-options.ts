import type { RunnerTask } from 'vitest'
import { checkFields, rules } from '../../basics/fields.js'
import { type Budgets, budgetRules, mergeBudgets } from '../../domain/budgets.js'

/** What a `describe` or a test can set, as `{ meta: { quickstarted: … } }`. */
export interface TestOptions {
  budgets?: Budgets
  /** How many times to run it. */
  repeat?: number
}

/** What `ab` adds, so that `plan` can count its executions. */
interface ExperimentOptions {
  sides?: string[]
  cases?: string[]
  concurrency?: number
  stopEarly?: boolean
  /** Only under `plan`: each side's values by their paths. */
  traits?: Record<string, Record<string, string>>
}

export type DeclaredOptions = TestOptions & ExperimentOptions

const experimentRules = {
  sides: rules.list,
  cases: rules.list,
  concurrency: rules.repeat,
  stopEarly: rules.boolean,
  traits: rules.object,
}

export const testOptionRules = { budgets: rules.object, repeat: rules.repeat }

export const NO_OPTIONS: DeclaredOptions = Object.freeze({})

type Declaring = Pick<RunnerTask, 'name' | 'meta'> & { suite?: Declaring }

/** The options on the task itself, unchecked. */
export const ownOptions = ({ meta }: Declaring): DeclaredOptions | undefined =>
  (meta as { quickstarted?: DeclaredOptions }).quickstarted

export const isPlainTest = (task: Declaring): boolean => !ownOptions(task)?.sides

/** Merges key by key down the ancestors. Vitest's own merge is shallow, and would drop a budget. */
export function declaredOptions(task: Declaring): DeclaredOptions {
  const inherited = task.suite ? declaredOptions(task.suite) : NO_OPTIONS
  const own = ownOptions(task)
  if (own === undefined) return inherited
  const place = `meta.quickstarted of "${task.name}"`
  checkFields(place, own, { ...testOptionRules, ...experimentRules })
  checkFields(`${place}: budgets`, own.budgets ?? {}, budgetRules)
  return { ...own, budgets: mergeBudgets(inherited.budgets, own.budgets), repeat: own.repeat ?? inherited.repeat }
}
