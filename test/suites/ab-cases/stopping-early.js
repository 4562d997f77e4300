import { ab } from 'quickstarted/test'
import { ask, numberedCases, sleep } from './client.js'

const cases = numberedCases(60)
if (process.env.REVERSED) cases.reverse()

ab('a', { sides: { good: 0.9, poor: 0.3 }, cases, stopEarly: true }, async (mean, { side, input, usage }) => {
  await ask(side + input.id)
  await sleep((input.id % 3) * 5)
  usage.score('quality', mean - (input.id % 5) / 20)
})
