import { basename } from 'node:path'
import { test } from 'vitest'
import { runAgent } from './wasteful-agent.js'

const name = basename(import.meta.filename, '.test.js')
const withTime = ({ system }) => ({ system: new Date().toISOString() + system })

test(name, () =>
  runAgent('anthropic', name, { seed: 'all', plan: '-', change: process.env.FIXED ? undefined : withTime }),
)
