import { expect, test } from 'vitest'
import { named, shared } from '../support/project.js'
import { runSuite } from '../support/run-suite.js'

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

test('a queue that outlives a body which was aborted decides nothing', async () => {
  const { executions, comparison } = await result('a queue whose starter is aborted')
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
