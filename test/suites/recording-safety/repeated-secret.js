import { test } from 'vitest'
import { ask } from './client.js'

test('a', async () => {
  const first = await ask(`Use ${process.env.SHOP_TOKEN}`)
  const second = await ask(first)
  await ask(second)
})
