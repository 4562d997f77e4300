import { afterAll, test } from 'vitest'
import { STARTERS } from './starters.js'

let child
afterAll(() => child.stop())

test.for(['a', 'b', 'c'])('%s', async (name, { usage }) => {
  child ??= await STARTERS[process.env.STARTER]()
  await usage.child('step', () => child.send(name))
})

test('idle', () => {})
