import { ask } from './client.js'

export async function teardown() {
  for (let n = 0; n < 20; n++) await ask().catch(() => {})
}
