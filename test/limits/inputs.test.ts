import { describe, expect, test } from 'vitest'
import { projectOf, succeeded } from '../support/project.js'

describe('an experiment', () => {
  const run = (env) => projectOf('limits/sized-experiment.js', env).run()

  test('runs 500 sides', async () => {
    expect(succeeded(await run({ SIDES: '500' })).evidence.tests[0].comparison.ranking).toHaveLength(500)
  })

  test('refuses 501 sides', async () => {
    const { code, output } = await run({ SIDES: '501' })
    expect([code, output]).toEqual([1, expect.stringContaining('501 sides are more than the limit of 500')])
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
