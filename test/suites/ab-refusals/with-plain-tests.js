import { ab } from 'quickstarted/test'
import { beforeAll, describe, test } from 'vitest'
import { ask } from './client.js'

ab('a', { sides: { x: 1, y: 2 }, cases: { one: 1, two: 2 } }, (_, { side, case: name }) => ask(`${side} ${name}`))

test('plain', () => ask('plain'))

describe('plain tests alone', () => {
  beforeAll(() => ask('hook'))
  test('inner', () => ask('inner'))
})
