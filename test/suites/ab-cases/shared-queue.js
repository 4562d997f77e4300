import { ab } from 'quickstarted/test'
import { afterAll } from 'vitest'
import { ask, numberedCases } from './client.js'

const queue = []
const timer = setInterval(() => queue.shift()?.(), 1)
afterAll(() => clearInterval(timer))
const queued = (job) => new Promise((resolve) => queue.push(() => resolve(job())))

const options = { sides: { a: 1, b: 2 }, cases: numberedCases(4), concurrency: 4 }

ab('loose', options, async () => {
  await ask()
  await queued(() => ask())
})

ab('bound', options, async (_, { usage }) => {
  await ask()
  await queued(usage.bind(() => ask()))
})
