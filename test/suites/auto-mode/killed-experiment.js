import { ab } from 'quickstarted/test'
import { ask } from './client.js'

const SHAPES = {
  repetitions: { repeat: 50 },
  cases: { cases: Object.fromEntries(Array.from({ length: 50 }, (_, n) => [n, n])), repeat: 1 },
}
let answered = 0

ab('e', { sides: { a: 'a', b: 'b' }, ...SHAPES[process.env.SHAPE] }, async (side, { repetition, input }) => {
  await ask([side, repetition, input, 'x'.repeat(10_000)].join())
  if (++answered === 61 && process.env.DIE) process.kill(process.pid, 'SIGKILL')
})
