import { basename } from 'node:path'
import { test } from 'vitest'
import { ask, askForEver } from './client.js'

const file = basename(import.meta.filename, '.test.js')

test('loop', { timeout: 60_000 }, () => askForEver(file, { how: 'slow' }))

test('later', () => ask())
