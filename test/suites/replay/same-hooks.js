import { beforeAll, describe, test } from 'vitest'
import { ask } from './client.js'

describe.for(['first', 'second'])('%s', (name) => {
  let answer
  beforeAll(async () => {
    answer = await ask('warm up')
  })
  test('goes on', () => ask(`${name} got ${answer}`))
})
