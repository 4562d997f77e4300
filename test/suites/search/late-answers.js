import { ab } from 'quickstarted/test'
import { afterAll } from 'vitest'
import { ask, numberedCases, sleep } from './client.js'

const options = { cases: numberedCases(150), concurrency: 16, stopEarly: true, minPassRate: 0, timeout: 250 }

// The answers that come after the timeout are still read, and so have their counts in the end.
ab('a', { ...options, sides: { a: 1, b: 2 } }, (_, { input }) => ask('hello', { how: input.id % 4 ? '' : 'slow' }))

afterAll(() => sleep(300))
