import { test } from 'vitest'
import { ask, post } from './client.js'

for (const [name, path] of JSON.parse(process.env.PATHS)) {
  test(name, async () => {
    const response = await post(`/${name}${path}`, { model: 'm', messages: [] })
    await response.text()
    throw new Error('no answer')
  })
}

test('last', () => ask('a', { how: 'plain', model: 'm' }))
