import { test } from 'vitest'
import { CLIENTS } from './sockets.js'

for (const [name, open] of Object.entries(CLIENTS)) {
  test(name, async () => {
    const respond = await open()
    await respond()
    await respond()
  })
}
