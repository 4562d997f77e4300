// When its call is refused, it leaves a timer that would keep the process alive.
import { ask } from './client.js'

export default async function setup() {
  await ask().catch(() => setInterval(() => {}, 1000))
}
