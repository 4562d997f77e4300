import { expect, test } from 'vitest'
import { buildEvidence } from '../../src/evidence/build.js'
import { readWithoutTests } from '../../src/evidence/read.js'
import { serialise } from '../../src/evidence/serialise.js'
import { call, execution, RATES, rawRun, rawTest } from '../support/evidence.js'
import { project } from '../support/project.js'

const evidence = buildEvidence(rawRun([rawTest('a', [execution([call(10)])])]), RATES)
const asSaved = [...serialise(evidence)].join('')
const read = (text) => readWithoutTests(project({ 'run.json': text }).path('run.json'))

test('the totals of a saved run are read without its tests', async () => {
  expect(await read(asSaved)).toMatchObject({ totals: evidence.totals, tests: [] })
})

test('a file that was formatted anew gives the same totals', async () => {
  expect((await read(JSON.stringify(evidence, null, 2))).totals).toEqual(evidence.totals)
})

test('a fault in the totals is named', async () => {
  await expect(read(asSaved.replace('"calls":1', '"calls":-1'))).rejects.toThrow('totals.calls must be at least 0')
})
