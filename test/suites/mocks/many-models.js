import { test } from 'vitest'
import { ask } from './client.js'

for (let n = 0; n < 30; n++) test(`a${n}`, () => ask('a', { model: `model-${n}`, stream: n % 2 === 0 }))
