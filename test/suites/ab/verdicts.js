import { ab } from 'quickstarted/test'
import { expect } from 'vitest'

function body({ passes, firstModel = 'gpt-5' }, { usage, repetition }) {
  const model = repetition === 1 ? firstModel : 'gpt-5'
  usage.record({ model, input: 1000 * passes + repetition, output: 5, cache_read: 0 })
  expect(repetition).toBeLessThanOrEqual(passes)
}

ab('ten', { sides: { a: { passes: 2 }, b: { passes: 8 } }, repeat: 10, minPassRate: 0 }, body)

ab('three', { sides: { a: { passes: 0 }, b: { passes: 3, firstModel: 'other' } }, repeat: 3, minPassRate: 0 }, body)
