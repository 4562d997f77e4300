import { ab } from 'quickstarted/test'
import { ask, numberedCases } from './client.js'

ab('a', { sides: { x: 1, y: 2, z: 3 }, cases: numberedCases(4) }, (_, { input }) => ask('x'.repeat(input.id)))

ab('no cases', { sides: { x: 1 } }, () => ask())
