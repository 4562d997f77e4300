import { expect, test } from 'vitest'
import { chat } from './shop.js'

test('a', async () => expect(await chat('hi')).toEqual({ reply: 'answer 1' }))
