import { test } from 'vitest'

for (let n = 0; n < 50; n++) {
  test('t'.repeat(2000) + n, ({ usage }) => usage.record({ model: 'gpt-5', input: 1, output: 1 }))
}
