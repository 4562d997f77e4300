import { ab } from 'quickstarted/test'
import { ask } from './client.js'

ab('a', { sides: { a: 1 } }, async () => {
  await ask()
  await ask(process.env.PROMPT)
})
