import { ab } from 'quickstarted/test'
import { ask } from './client.js'

ab.skip('e', { sides: { a: 1, b: 2 }, cases: [], repeat: 1 }, (_, { input }) => ask(input))
