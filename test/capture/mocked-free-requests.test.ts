import { test } from 'vitest'
import { projectOf, succeeded } from '../support/project.js'
import { RECORD, REPLAY } from '../support/recordings.js'
import { vendor } from '../support/vendor.js'

test('msw gets every request that is no model call, and its answers stay as they are', async () => {
  const app = projectOf('free-requests/mocked.js', { ...(await vendor()).env, OPENAI_API_KEY: 'dummy' })
  for (const mode of [RECORD, REPLAY]) succeeded(await app.run([], mode))
})
