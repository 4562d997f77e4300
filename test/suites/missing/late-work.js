import { ab } from 'quickstarted/test'
import { afterEach, expect } from 'vitest'
import { ask, numberedCases, sleep } from './client.js'

const TIMEOUT_MS = 600
const options = { sides: { a: 'a', b: 'b' }, cases: numberedCases(6), minPassRate: 0, timeout: TIMEOUT_MS }

/** Its loop goes on in the context of whoever first gave it a job. */
function newQueue() {
  const jobs = []
  let hasBegun = false
  const work = async () => {
    while (!isOver) await (jobs.shift()?.() ?? sleep(5))
  }
  return (job) =>
    new Promise((resolve) => {
      jobs.push(() => job().then(resolve))
      if (!hasBegun) work()
      hasBegun = true
    })
}

let isOver = false
let jobsBegun = 0
afterEach(async () => {
  isOver = true
  await sleep(100)
  isOver = false
  jobsBegun = 0
})

async function slowAtFirst() {
  if (++jobsBegun === 1) await sleep(TIMEOUT_MS + 20)
  return ask()
}

const [queue, otherQueue] = [newQueue(), newQueue()]
ab('a queue whose starter passes late', options, () => queue(slowAtFirst))
ab('a queue whose starter fails late', options, async () => expect(await otherQueue(slowAtFirst)).toBe('never'))

ab('a runaway that the test stops waiting for', options, async (_, { signal }) => {
  const agent = async () => {
    const isRunaway = jobsBegun === 0
    await slowAtFirst()
    if (!isRunaway) return sleep(30)
    await ask()
    await ask()
  }
  await Promise.race([agent(), new Promise((_, reject) => signal.addEventListener('abort', reject))])
})
