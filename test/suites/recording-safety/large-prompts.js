import { test } from 'vitest'
import { ask } from './client.js'

for (let n = 0; n < 100; n++) {
  test(`t${n}`, async () => {
    for (let call = 0; call < 10; call++) await ask(call + 'word '.repeat(40_000))
  })
}
