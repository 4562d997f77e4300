import { truncateSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { allRecords, project, projectOf, succeeded } from '../support/project.js'
import { RECORD, REPLAY } from '../support/recordings.js'
import { vendor } from '../support/vendor.js'

describe('an experiment', () => {
  const run = (env) => projectOf('limits/sized-experiment.js', env).run()

  test('runs 500 sides', async () => {
    expect(succeeded(await run({ SIDES: '500' })).evidence.tests[0].comparison.ranking).toHaveLength(500)
  })

  test('refuses 501 sides', async () => {
    const { code, output } = await run({ SIDES: '501' })
    expect([code, output]).toEqual([1, expect.stringContaining('501 sides are more than the limit of 500')])
  })

  test('refuses more than 250,000 executions before the first', async () => {
    const { code, output, evidence } = await run({ SIDES: '500', CASES: '501' })
    expect([code, evidence.tests]).toEqual([1, []])
    expect(output).toContain('250,500 executions are more than the 250,000')
  })

  test('takes 200 names of scores', async () => {
    const { scores } = succeeded(await run({ CASES: '200' })).evidence.tests[0].comparison.sides.n0
    expect(Object.keys(scores)).toHaveLength(200)
  })

  test('ends at the 201st name of a score', async () => {
    const { code, output, evidence } = await run({ CASES: '5000' })
    expect([code, evidence.tests[0].executions.length]).toEqual([1, 201])
    expect(output).toContain('one ab test can have 200 names of scores')
  })
})

describe('a nested request', () => {
  const nested = async (DEPTH) => projectOf('limits/nested-call.js', { ...(await vendor()).env, DEPTH })

  test('is recorded and replayed 500 deep', async () => {
    const app = await nested('500')
    succeeded(await app.run([], RECORD))
    expect(allRecords(succeeded(await app.run([], REPLAY)).evidence)).toMatchObject([{ origin: 'replay' }])
  })

  test('fails the run that records it 501 deep, and is still counted', async () => {
    const { code, output, evidence } = await (await nested('501')).run([], RECORD)
    expect([code, evidence.totals.calls]).toEqual([1, 1])
    expect(output).toContain('nested deeper than the limit of 500')
  })
})

test('a price list past its limit is refused', async () => {
  const app = project({ 'list.json': '' })
  truncateSync(app.path('list.json'), 128 * 1024 * 1024 + 1)
  expect((await app.cli('prices', 'import', 'list.json', 'm')).stderr).toContain('limit of 128 MiB')
})
