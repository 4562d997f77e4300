import { expect, test } from 'vitest'
import { limits } from './client.js'

test('plain', ({ usage }) => expect([navigator.userAgent, usage.totals().calls]).toEqual(['Cloudflare-Workers', 0]))

test('limited', limits({ max_turns: 1 }), () => {})
