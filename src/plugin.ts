import './test-context.js'

export type { Options } from './vitest/options.js'
export { quickstarted } from './vitest/plugin.js'
