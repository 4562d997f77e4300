import { beforeAll, test } from 'vitest'
import { webServer } from './starters.js'

let child
beforeAll(async () => {
  child = await webServer()
  return child.stop
})

test.concurrent.for(['a', 'b', 'c'])('%s', async (name) => {
  await child.send(name)
  await child.send(name)
})
