import { beforeAll, describe, test } from 'vitest'
import { ask } from './client.js'

describe.for(['left', 'right'])('%s', (name) => {
  beforeAll(() => ask(name))
  test('t', () => {})
})
