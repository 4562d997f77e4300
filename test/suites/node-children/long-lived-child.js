import { beforeAll, expect, test } from 'vitest'
import { STARTERS } from './starters.js'

let child
beforeAll(async () => {
  child = await STARTERS[process.env.STARTER]()
  return child.stop
})

test('a', async () => expect(await child.send('a')).toMatch(/^answer/))
