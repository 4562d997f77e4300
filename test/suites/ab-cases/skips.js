import { ab } from 'quickstarted/test'

const options = { sides: { a: 1 } }

ab.skip('skipped', { ...options, cases: [] }, () => {})
ab.skipIf(1)('if', options, () => {})
ab.skipIf(0)('unless', options, () => {})
ab('plain', options, () => {})
