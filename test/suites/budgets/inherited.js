import { describe, test } from 'vitest'
import { askForEver, limits } from './client.js'

describe('d', limits({ max_turns: 2 }), () => {
  test('own repeat', { meta: { quickstarted: { repeat: 3 } } }, () => askForEver())
  test('own budget', limits({ max_turns: 9 }), () => askForEver())
})
