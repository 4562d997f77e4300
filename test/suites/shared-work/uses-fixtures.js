import { expect } from 'vitest'
import { test } from './fixtures.js'

for (const name of ['first', 'second']) {
  test(name, ({ corpus, own }) => expect(corpus + own).toMatch(/^(answer \d+){3}$/))
}
