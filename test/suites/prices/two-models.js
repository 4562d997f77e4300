import { test } from 'vitest'
import { ask } from './client.js'

test('a', () => Promise.all(['acme-large', 'acme-small'].map((model) => ask('a', { model }))))
