import { ab } from 'quickstarted/test'
import { beforeAll, test } from 'vitest'
import { ask } from './client.js'

beforeAll(() => ask())

test('a', ({ usage }) => usage.child('judge', () => ask('hi', { model: 'unlisted' })))

ab('b', { sides: { x: 1, y: 2 }, repeat: 2 }, () => ask())
