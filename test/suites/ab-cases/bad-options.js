import { basename } from 'node:path'
import { ab } from 'quickstarted/test'
import { ask, numberedCases } from './client.js'

const FAULTS = {
  'no-cases': { cases: [] },
  'cases-in-a-map': { cases: new Map([[1, 2]]) },
  'equal-names': { cases: [{ name: 'x' }, { id: 1 }, { id: 'x' }] },
  'no-name': { cases: [{ name: 'x' }, 'y'] },
  'blank-name': { cases: { ' ': 1 } },
  'score-in-percent': { minScore: { quality: 70 } },
  'no-concurrency': { concurrency: 0 },
  'too-many-executions': { cases: numberedCases(100), repeat: 10_000 },
}

ab('a', { sides: { a: 1 }, ...FAULTS[basename(import.meta.filename, '.test.js')] }, () => ask())
