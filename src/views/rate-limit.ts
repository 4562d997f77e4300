import { plural } from '../basics/numbers.js'
import type { Evidence } from '../domain/schema.js'
import { rejectedStatuses } from './failure-text.js'

/** Counts the 429s of a run, and names the remedy. Those that mean that the credit is used up are left out. */
export function rateLimitLines({ run, tests, outside_tests }: Evidence): string[] {
  if (run.mode === 'replay') return []
  const executions = tests.flatMap((test) => test.executions).filter(({ missing }) => missing !== 'account')
  const rejections = [...executions, ...outside_tests].flatMap(rejectedStatuses).filter((status) => status === 429)
  if (rejections.length === 0) return []
  const lost = executions.filter(({ failure }) => failure?.kind === 'vendor' && failure.name === '429').length
  const loss = lost > 0 ? `, which cost ${plural(lost, 'execution')}` : ''
  return [
    `rate limit: ${plural(rejections.length, 'attempt')} got a 429${loss}; set rateLimit or --rpm below the vendor's limit`,
  ]
}
