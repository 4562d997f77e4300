import { ab } from 'quickstarted/test'
import { expect, test } from 'vitest'
import { sleep } from './client.js'

const log = []

const options = {
  sides: { a: 1 },
  timeout: 100,
  minPassRate: 0,
  setup: () => sleep(400).then(() => 'made'),
  teardown: (_, { state }) => log.push(state),
}

ab('a', options, () => log.push('body'))

test('later', () => expect.poll(() => log, { timeout: 5000 }).toEqual(['made']))
