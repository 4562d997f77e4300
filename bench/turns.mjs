import { once } from 'node:events'
import { createServer } from 'node:http'

// A shared machine changes speed from one second to the next. Variants that run side by side, and work in short turns,
// all meet the same speeds.

let waiting = []
let players = 0

const server = createServer((request, response) => {
  waiting.push({ response, isDone: request.url === '/done' })
  if (waiting.length < players) return
  const next = waiting.find(({ isDone }) => !isDone)
  const released = next ? [next] : waiting
  waiting = waiting.filter((each) => !released.includes(each))
  for (const each of released) each.response.end()
})
await once(server.listen(0, '127.0.0.1').unref(), 'listening')

/** Gives the environment in which `count` programs take turns through suites/timing.js. */
export function turnsFor(count) {
  players = count
  return { TURNS: `http://127.0.0.1:${server.address().port}` }
}
