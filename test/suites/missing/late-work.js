import { once } from 'node:events'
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
    new Promise((resolve, reject) => {
      jobs.push(() => job().then(resolve, reject))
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

const abortable = newQueue()
ab('a queue whose starter is aborted', options, (_, { signal }) =>
  abortable(async () => {
    if (++jobsBegun === 1) await once(signal, 'abort')
    signal.throwIfAborted()
    return ask()
  }),
)

const NEVER = new Promise(() => {})
const hangAtFirst = (queue) => async () => {
  await queue(() => ask())
  if (++jobsBegun === 1) await NEVER
}
ab('a queue whose starter never ends', options, hangAtFirst(newQueue()))

const refusing = newQueue()
ab('a queue whose starter has no turn left', { ...options, budgets: { max_turns: 1 } }, async () => {
  await refusing(() => ask()).catch(() => {})
  if (++jobsBegun === 1) await refusing(() => ask())
})

async function agent() {
  const isRunaway = jobsBegun === 0
  await slowAtFirst()
  if (!isRunaway) return sleep(50)
  await ask()
  await ask()
}

const untilAborted = (signal) => Promise.race([agent(), once(signal, 'abort').then(() => signal.throwIfAborted())])
const GIVING_UP = {
  throws: untilAborted,
  returns: (signal) => untilAborted(signal).catch(() => {}),
  'fails an assertion': (signal) => expect(untilAborted(signal)).resolves.toBeUndefined(),
}

for (const [how, body] of Object.entries(GIVING_UP)) {
  ab(`a runaway whose body ${how}`, { ...options, stopEarly: { max_usd: 5 } }, (_, { signal }) => body(signal))
}

ab('a runaway beside short work without a model', { ...options, cases: numberedCases(20) }, async (side) => {
  if (side === 'b' || ++jobsBegun > 1) return sleep(20)
  await sleep(TIMEOUT_MS + 20)
  await ask('hello', { how: 'slow' })
  await ask('hello', { how: 'slow' })
})

ab('a runaway beside long work without a model', options, async (side) => {
  if (side === 'b') return sleep(200)
  await slowAtFirst()
  for (let turn = 0; turn < 4; turn++) await ask().then(() => sleep(30))
})

ab('a runaway with a budget', { ...options, budgets: { max_turns: 2 } }, (_, { signal }) => GIVING_UP.returns(signal))
