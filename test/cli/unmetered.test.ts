import { describe, expect, test } from 'vitest'
import { buildEvidence } from '../../src/evidence/build.js'
import { call, execution, RATES, rawRun, rawTest } from '../support/evidence.js'
import { project, succeeded } from '../support/project.js'

const unmetered = call(null, null, { model: null, usage_gap: 'unmetered', process: 'python3' })
const evidence = buildEvidence(
  {
    ...rawRun([rawTest('a', [execution([call(10), unmetered, unmetered])])]),
    outside_tests: [{ name: 'outside tests', file: 'a.test.ts', records: [unmetered], children: [] }],
  },
  RATES,
)

test('totals say how many of their calls stand for a process', () => {
  expect(evidence.totals).toMatchObject({ calls: 4, calls_without_usage: 3, unmetered: 3 })
})

describe.for([
  ['with that count', JSON.stringify(evidence)],
  ['saved without that count', JSON.stringify(evidence, (key, value) => (key === 'unmetered' ? undefined : value))],
])('in evidence %s, a process is no call', ([, text]) => {
  const printed = async (...args) =>
    succeeded(await project({ '.quickstarted/evidence.json': text }).cli(...args)).stdout

  test('in the summary', async () => {
    expect(await printed('show')).toMatch(/1 model call in 1 test.*outside tests: \? calls.*\n {2}a +1\+\? /s)
  })

  test("in a test's tree", async () => {
    expect(await printed('show', 'a')).toContain('inclusive: 1+? calls')
  })

  test('in an explanation', async () => {
    expect(await printed('explain')).toContain('1+? calls without a breakdown')
  })
})
