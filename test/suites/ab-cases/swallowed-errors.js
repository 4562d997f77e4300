import { ab } from 'quickstarted/test'
import { ask, numberedCases } from './client.js'

const cases = numberedCases(Number(process.env.CASES))

ab('a', { sides: { a: 1 }, cases, minPassRate: 0 }, (_, { input }) => ask(String(input.id)).catch(() => {}))
