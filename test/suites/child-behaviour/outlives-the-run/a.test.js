import { spawn } from 'node:child_process'
import { test } from 'vitest'

test('a', () => spawn('node', ['late.js'], { detached: true, stdio: 'ignore' }).unref())
