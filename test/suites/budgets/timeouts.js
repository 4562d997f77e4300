import { ab } from 'quickstarted/test'
import { describe, test } from 'vitest'
import { ask, limits } from './client.js'

test.concurrent('suite-wide', () => ask('hi', { how: 'hang' }))

describe.concurrent('d', () => {
  ab('sides', { sides: { a: 1 } }, () => ask('hi', { how: 'hang' }))
})

test('fixed', { timeout: 1000 }, () => ask())

test('fixed and free', { timeout: 1000 }, () => {})

test('own budget', limits({ max_seconds: 60 }), () => ask())
