import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { inject } from 'vitest'
import { outlineQueueFor } from '../../src/prompts/outline-queue.js'
import { profileRun } from '../../src/prompts/profile.js'
import { matchRoute } from '../../src/wire/routes.js'
import { execution, rawTest } from './evidence.js'

/**
 * Profiles made-up calls, a second apart, without a test run. Each list of calls is an execution.
 * A call has a `body` and the vendor's counts, and may have a `path`, a `host`, a `session`, a `side`, `at` in seconds and `more`.
 */
export function profile(...executions) {
  const folder = mkdtempSync(join(inject('installed'), 'run-'))
  let seconds = 0
  const tests = executions.map((calls, number) => {
    const own = {}
    const records = calls.map(
      ({ body, path, host = 'vendor', prompt, read = 0, written = null, output = 10, session = own, at, more }) => {
        const route = matchRoute(
          'POST',
          path ?? (body.model.startsWith('claude') ? '/v1/messages' : '/v1/chat/completions'),
        )
        const text = typeof body === 'string' ? body : JSON.stringify(body)
        seconds = at ?? seconds + 1
        return {
          model: body.model ?? route.model,
          origin: 'live',
          api: route.format.name,
          tokens: { input: prompt - read - written, output, cache_read: read, cache_write: written },
          started_at: new Date(seconds * 1000).toISOString(),
          first_byte_ms: 500,
          outline: outlineQueueFor(folder).add({ route, host, body: text, header() {} }, session),
          ...more,
        }
      },
    )
    return rawTest(String(number), [execution(records, { side: calls[0].side ?? null })])
  })
  outlineQueueFor(folder).flush()
  profileRun({ tests, outside_tests: [] }, folder)
  return tests.flatMap(({ executions }) => executions[0].records)
}
