import { readEvidence } from 'quickstarted/evidence'

const { later, totals } = await readEvidence()
console.log(later, totals.calls)
