import { test } from 'vitest'
import { limits } from './client.js'
import { CLIENTS } from './sockets.js'

for (const [name, open] of Object.entries(CLIENTS)) {
  test(name, limits({ max_turns: 3 }), async () => {
    const respond = await open()
    for (;;) await respond()
  })
}
