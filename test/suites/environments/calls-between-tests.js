import { afterAll, beforeAll, describe, test } from 'vitest'
import { ask } from './client.js'

await ask()

describe('d', () => {
  beforeAll(() => ask())
  test('a', () => ask())
  afterAll(() => ask())
})

test('b', () => ask())

afterAll(() => ask())
