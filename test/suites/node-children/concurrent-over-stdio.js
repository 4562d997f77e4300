import { beforeAll, test } from 'vitest'
import { sleep } from './client.js'
import { mcpServer } from './starters.js'

let child
beforeAll(async () => {
  child = await mcpServer()
  return child.stop
})

test.concurrent.for(['a', 'b'])('%s', async (name) => {
  await child.send(name)
  await sleep(500)
})
