import { ab } from 'quickstarted/test'
import { beforeEach, expect } from 'vitest'
import { sleep } from './client.js'

let check

// The assertion runs in the hook's context, while both sides are under way.
beforeEach(() => {
  new Promise((resolve) => {
    check = resolve
  }).then(() => expect.soft('stray').toBe(''))
})

ab('a', { sides: { a: 1, b: 2 }, concurrency: 2 }, async () => {
  check()
  await sleep(20)
})
