import { describe, test } from 'vitest'
import { post } from '../client.js'

const askWithSecrets = () =>
  post(
    '/v1/chat/completions?key=query-secret',
    { model: 'gpt-5', messages: ['prompt-secret'] },
    { headers: { authorization: 'header-secret' } },
  )

describe('suite', () => {
  // biome-ignore lint/suspicious/noIdenticalTestTitle: the ids must tell equal names apart
  test('same', () => askWithSecrets())
  test('same', () => askWithSecrets()) // The second of its name.
})
