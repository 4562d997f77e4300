import { expect, test } from 'vitest'
import { averageOf } from '../../src/analysis/plan/average.js'
import { History } from '../../src/analysis/plan/history.js'
import { buildEvidence } from '../../src/evidence/build.js'
import { call, RATES, rawRun } from '../support/evidence.js'

function tokensOutsideTests(run) {
  const outside = (tokens) => ({ name: 'outside tests', file: 'a.test.ts', records: [call(tokens)], children: [] })
  const history = new History()
  history.add(buildEvidence({ ...rawRun([], run), outside_tests: [outside(100), outside(300)] }, RATES))
  return averageOf(history.outside('a.test.ts', null)).tokens
}

test("a file's hooks are forecast with all of their projects and processes", () => {
  expect(tokensOutsideTests({})).toBe(400)
})

test('hooks that each of two merged jobs ran are forecast once', () => {
  expect(tokensOutsideTests({ filtered: true, filtered_by: ['selection'], merged_from: ['x', 'y'] })).toBe(200)
})
