import './test-context.js'

export type { Options } from './vitest/options.js'
export { QuickstartedReporter as default, type ReporterOptions } from './vitest/reporter.js'
