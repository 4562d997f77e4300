import { ab } from 'quickstarted/test'
import { ask } from './client.js'

const sides = { kept: 'Be kind.', edited: process.env.EDITED ?? 'Be brief.' }
const cases = Array.from({ length: 30 }, (_, id) => ({ id }))

ab('a', { sides, cases, stopEarly: true, minPassRate: 0 }, async (prompt, { input, usage }) => {
  await ask(`${prompt} ${input.id}`)
  usage.score('quality', 0.9)
})
