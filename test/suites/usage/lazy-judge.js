import { test } from 'vitest'
import { ask } from './client.js'

/** Like a request of supertest's, it is sent only once something waits for it. */
function lazily(send) {
  let sent
  return {
    // biome-ignore lint/suspicious/noThenProperty: it stands for a library's own thenable
    then(...handlers) {
      sent ??= send()
      return sent.then(...handlers)
    },
  }
}

test('graded', async ({ usage }) => {
  await ask('the question')
  await usage.judge(() => lazily(() => ask('the grade')))
})
