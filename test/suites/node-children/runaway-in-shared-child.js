import { beforeAll, test } from 'vitest'
import { limits, sleep } from './client.js'
import { mcpServer } from './starters.js'

let child
beforeAll(async () => {
  child = await mcpServer()
  return child.stop
})

test('runaway', limits({ max_turns: 2 }), () => child.send('for ever'))

test('next', async () => {
  await child.send('next')
  await sleep(500)
})
