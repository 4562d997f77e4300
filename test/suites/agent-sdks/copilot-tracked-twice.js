import { test } from 'vitest'
import { copilot } from './sdks.js'

test('a', async ({ usage }) => {
  const session = usage.track(await copilot())
  await usage.track(session).sendAndWait({ prompt: 'go' })
})
