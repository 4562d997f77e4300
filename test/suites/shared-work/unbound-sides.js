import { ab } from 'quickstarted/test'
import { ask } from './client.js'
import { twice } from './queue.js'

ab('a', { sides: { x: 1, y: 2 }, repeat: 4 }, async () => {
  await ask()
  await twice(() => ask())
})
