import { ab } from 'quickstarted/test'
import { ask } from './client.js'

const options = { sides: { a: 1 }, repeat: 10, minPassRate: 0.5, budgets: { max_turns: 1 } }

ab('runaway', options, async (_, { repetition }) => {
  await ask()
  if (repetition > 1) await ask()
})

ab('down', { sides: { a: 1 }, repeat: 3 }, (_, { repetition }) => ask('hi', { how: repetition > 1 ? '503' : '' }))
