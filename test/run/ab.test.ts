import { describe, expect, test } from 'vitest'
import { classes, named, projectOf, shared, succeeded, summed } from '../support/project.js'
import { runSuite } from '../support/run-suite.js'

describe('the sides of an experiment', () => {
  const run = shared(async () => succeeded(await runSuite('ab/taking-turns.js')))

  test('are one Vitest test', async () => {
    expect((await run()).stdout).toMatch(/Tests +1 passed \(1\)/)
  })

  test('take turns after the hooks', async () => {
    const [{ executions }] = (await run()).evidence.tests
    expect(executions.map(({ side }) => side)).toEqual([null, 'x', 'y', 'y', 'x'])
  })

  test.for([
    ['x', 'X'],
    ['y', 'Y'],
  ])('each have their own usage: %s', async ([side, prompt]) => {
    const { evidence, server } = await run()
    const own = server.bill.filter(({ body }) => body.messages[0].content === prompt)
    expect(summed([evidence.tests[0].comparison.sides[side].totals])).toEqual(summed(own))
  })

  test('make up the test’s totals, with its hooks', async () => {
    const { evidence, server } = await run()
    expect(summed([evidence.tests[0].totals])).toEqual(summed(server.bill))
  })
})

describe('when executions end badly', () => {
  const run = shared(() => runSuite('ab/every-ending.js'))

  test('none stops another', async () => {
    expect(classes(named((await run()).evidence, 'lenient'))).toEqual([
      'passed',
      'failed',
      'failed',
      'failed',
      'infra_error',
      'skipped',
      'budget_exhausted',
    ])
  })

  test('those that neither passed nor failed are left out of the pass rate, and the terminal says so', async () => {
    const { evidence, output } = await run()
    const { sides } = named(evidence, 'lenient').comparison
    expect(sides.a).toMatchObject({ passed: 1, failed: 3, excluded: 3, pass_rate: 0.25 })
    expect(output).toContain('left out of a: 1 infra_error, 1 skipped')
  })

  test('a side that reaches its minPassRate passes', async () => {
    expect(named((await run()).evidence, 'lenient').outcome).toBe('passed')
  })

  test('a side below its minPassRate fails', async () => {
    const { evidence, output } = await run()
    expect(named(evidence, 'strict').outcome).toBe('failed')
    expect(output).toContain('Side "a" passed 1 of 5, below the minPassRate of 30%')
  })

  test('a side with no execution that counts fails', async () => {
    const { evidence, output } = await run()
    expect(named(evidence, 'nothing counts').outcome).toBe('failed')
    expect(output).toContain('Side "down" has no execution that counts')
  })
})

describe('the terminal', () => {
  const run = shared(async () => succeeded(await projectOf('ab/verdicts.js').run()))

  test.for([
    ['gives a significant difference', 'p = 0.0230, a significant difference'],
    ['says that the cheaper side passed less often', '"a" has the lower estimate, but passed less often'],
    ['says that a sample is too small', 'p = 0.100; the sample is too small: 3 runs per side cannot be enough'],
    ['warns of a change of model', 'Side "b" of "three" was served by different models'],
  ])('%s', async ([, text]) => {
    expect((await run()).stdout).toContain(text)
  })
})

test('a misspelt option is an error that names the nearest', async () => {
  const run = await projectOf('ab/misspelt-option.js').run()
  expect([run.code, run.output]).toEqual([1, expect.stringContaining('the nearest valid one is "repeat"')])
})

describe('under Vitest’s retry', () => {
  const run = shared(() => runSuite('ab/retried.js', { args: ['--retry=2'] }))
  const outline = ({ outcome, executions }) => [outcome, executions.map(({ attempt }) => attempt)]

  test('every attempt’s executions are kept', async () => {
    const { evidence, server } = await run()
    expect(outline(named(evidence, 'flaky'))).toEqual(['passed', [1, 1, 2, 2]])
    expect(summed([evidence.totals])).toEqual(summed(server.bill))
  })

  test('an exhausted budget ends the retries', async () => {
    expect(outline(named((await run()).evidence, 'runaway'))).toEqual(['failed', [1]])
  })
})

test('a set-up that finishes after its timeout still gets its teardown, and no body', async () => {
  succeeded(await projectOf('ab/late-setup.js').run())
})
