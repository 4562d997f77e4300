import { expect, test } from 'vitest'
import { ask } from './client.js'

test.fails('fails as expected', async () => expect(await ask()).toBe('never'))
test.fails('passes unexpectedly', () => ask())
