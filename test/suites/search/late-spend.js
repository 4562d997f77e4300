import { ab } from 'quickstarted/test'
import { afterAll } from 'vitest'
import { ask, numberedCases, sleep } from './client.js'

const TIMEOUT_MS = 150
const options = { sides: { a: 1, b: 2 }, cases: numberedCases(20), stopEarly: { max_usd: 0.02 }, minPassRate: 0 }

async function askThrice() {
  for (let turn = 0; turn < 3; turn++) await ask().catch(() => {})
}

const agents = {
  async 'goes on after its timeout'() {
    await sleep(TIMEOUT_MS + 20)
    await askThrice()
  },
  async 'does not await its calls'() {
    await sleep(50)
    setTimeout(askThrice, 5)
  },
}

ab('a', { ...options, timeout: TIMEOUT_MS }, agents[process.env.AGENT])

afterAll(() => sleep(300))
