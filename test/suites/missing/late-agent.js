// On side "a" an agent goes on after its timeout, beside a test that uses no model on any side.
import { test } from 'vitest'
import { ask } from './client.js'

let agent
let begin
const nextTestBegins = new Promise((resolve) => {
  begin = resolve
})

test('agent', { timeout: 1000 }, () => {
  agent = ask().then(() => process.env.SIDE === 'a' && nextTestBegins.then(() => ask()))
  return agent
})

test('without a model', { timeout: 30_000 }, () => {
  begin()
  return agent
})
