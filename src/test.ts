import './test-context.js'

export { ab } from './worker/ab.js'
export type { AbContext, AbOptions } from './worker/ab-options.js'
export { captureFetch, test } from './worker/fixture.js'
export type { Budgets } from './worker/settings.js'
export type { TestOptions } from './worker/test-options.js'
export type { RecordedUsage, Usage } from './worker/usage.js'
