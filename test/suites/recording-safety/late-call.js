import { test } from 'vitest'
import { ask } from './client.js'

let late

test('a', async () => {
  await ask()
  late = ask('late', { how: 'slow' })
})

test('b', () => late)
