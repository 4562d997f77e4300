import { test } from 'vitest'
import { ask, sleep } from './client.js'

test('a', async () => {
  await ask('first')
  await Promise.race([ask('second'), sleep(Number(process.env.WAIT ?? 20_000))])
})
