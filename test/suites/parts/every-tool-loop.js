import { test } from 'vitest'
import { VENDOR } from './client.js'
import { TEXTS } from './texts.js'
import { LOOPS } from './tool-loops.js'

for (const [name, loop] of Object.entries(LOOPS)) {
  const base = `${VENDOR}/${encodeURIComponent(name)}/figures+prose,ids,chinese+figures,prose`
  test(name, { timeout: 0 }, () => loop(base, TEXTS.prose(name, 2500)))
}
