import { test } from 'vitest'
import { causesFor, runAgent } from './wasteful-agent.js'

const { CLIENT, FIXED } = process.env

for (const [name, [, planted, fixed]] of Object.entries(causesFor(CLIENT))) {
  test(name, () => runAgent(CLIENT, name, FIXED ? fixed : planted))
}
