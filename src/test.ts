import './test-context.js'

export { type AbContext, type AbOptions, ab } from './worker/ab.js'
export { captureFetch, test } from './worker/fixture.js'
export type { Budgets } from './worker/settings.js'
export type { TestOptions } from './worker/test-options.js'
export type { RecordedUsage, Usage } from './worker/usage.js'
