import { ab } from 'quickstarted/test'
import { ask, numberedCases } from './client.js'

ab('a', { sides: { a: 1, b: 2 }, cases: numberedCases(100), concurrency: 4, minPassRate: 0 }, () => ask())
