import { afterAll, beforeAll, describe, test } from 'vitest'
import { ask } from './client.js'

function failOnV2() {
  if (process.env.PROMPT === 'v2') throw new Error('not on v2')
}

describe('before', () => {
  beforeAll(failOnV2)
  test('a', () => ask(process.env.PROMPT))
})

describe('after', () => {
  afterAll(failOnV2)
  test.for(['b', 'c'])('%s', () => ask(process.env.PROMPT))
})
