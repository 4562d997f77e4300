import { describe, expect, test } from 'vitest'
import { compare } from '../support/compare.js'
import { named, projectOf, shared } from '../support/project.js'
import { runSuite } from '../support/run-suite.js'
import { vendor } from '../support/vendor.js'

const run = shared(() => runSuite('missing/late-work.js'))
const result = async (name) => named((await run()).evidence, name)

test.for(['passes', 'fails'])(
  'a queue that outlives a body which timed out and then %s decides nothing',
  async (how) => {
    const { executions, comparison } = await result(`a queue whose starter ${how} late`)
    const starter = executions.find(({ failure }) => failure?.kind === 'timeout')
    // The queue's second call can begin just before the body ends.
    expect(starter.records.slice(2).map(({ attribution }) => attribution)).toEqual(Array(10).fill('uncertain'))
    expect(executions.filter(({ attribution_doubt }) => attribution_doubt).length).toBeGreaterThanOrEqual(10)
    expect(comparison).toMatchObject({ best_bet: null, recommended: null })
  },
)

test.for(['is aborted', 'never ends', 'has no turn left'])('a queue whose starter %s decides nothing', async (how) => {
  const { executions, comparison } = await result(`a queue whose starter ${how}`)
  expect(executions.filter(({ attribution_doubt }) => attribution_doubt).length).toBeGreaterThanOrEqual(10)
  expect(comparison).toMatchObject({ best_bet: null, recommended: null })
})

test.for([
  ['whose body throws', 3],
  ['whose body returns', 3],
  ['whose body fails an assertion', 3],
  ['with a budget', 2],
])('a runaway %s keeps its %i calls', async ([how, calls]) => {
  const { executions, comparison } = await result(`a runaway ${how}`)
  expect(executions.map(({ records }) => records.length).sort()).toEqual([...Array(11).fill(1), calls])
  expect(executions.filter(({ attribution_doubt }) => attribution_doubt)).toEqual([])
  expect(comparison.best_bet).not.toBeNull()
})

test('work that is over before a runaway’s call is answered cannot have waited for it', async () => {
  const { executions } = await result('a runaway beside short work without a model')
  expect(executions.flatMap(({ records }) => records)).toHaveLength(2)
  expect(executions.filter(({ attribution_doubt }) => attribution_doubt)).toEqual([])
})

test('a side that never asks is in no doubt for a runaway that came to its end', async () => {
  const { executions, comparison } = await result('a runaway beside long work without a model')
  expect(executions.filter(({ attribution_doubt }) => attribution_doubt)).toEqual([])
  expect(comparison.best_bet).not.toBeNull()
})

const NOT_KNOWN = 'the cost is not known in full: a call went through a queue'

describe('among plain tests that are compared', () => {
  const compared = shared(async () =>
    compare(projectOf('missing/late-plain.js', (await vendor()).env), '--env', 'SIDE=a,b'),
  )
  const doubtsOf = async (name) =>
    (await compared()).test.executions
      .filter((each) => each.case === `a.test.js > ${name}`)
      .map(({ attribution_doubt }) => attribution_doubt)

  test('one that waited for a call of a test that timed out is a case, and in doubt', async () => {
    expect(await doubtsOf('a queue > served')).toEqual([true, true])
    expect((await compared()).test.comparison.against_baseline.b.cost_difference_usd).toBeNull()
  })

  test('a call that the vendor rejected is a call of its own', async () => {
    expect(await doubtsOf('a queue > rejected')).toEqual([undefined, undefined])
  })

  test('refused calls put none in doubt', async () => {
    expect(await doubtsOf('refused calls > without a model')).toEqual([])
  })
})

test.for(['late-plain', 'late-server'])('the matchers of a test that a queue served fail: %s', async (name) => {
  expect((await runSuite(`missing/${name}.js`)).output).toContain(NOT_KNOWN)
})

test('under compare, a test that another side passes without a model is no case, and in no doubt', async () => {
  const app = projectOf('missing/late-agent.js', (await vendor()).env)
  const { test: compared, evidence, output } = await compare(app, '--env', 'SIDE=a,b')
  expect(evidence.warnings.map(({ code }) => code)).toContain('uncertain_attribution')
  expect(compared.experiment.cases).toEqual(['a.test.js > agent'])
  expect(compared.executions.filter(({ attribution_doubt }) => attribution_doubt)).toEqual([])
  expect(output).not.toContain('without the call that another side made')
})
