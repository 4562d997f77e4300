import { ab } from 'quickstarted/test'
import { beforeAll, test } from 'vitest'
import { ask } from './client.js'

beforeAll(() => ask())

test('stays', () => ask())
test('goes', () => ask())
ab('e', { sides: { a: 1, b: 2 }, cases: { x: 'x', y: 'y' }, repeat: 1 }, (_, { input }) => ask(input))
