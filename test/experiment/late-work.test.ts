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

test('an agent that goes on after its body gave up keeps its calls', async () => {
  const { executions, comparison } = await result('a runaway that the test stops waiting for')
  expect(executions.map(({ records }) => records.length).sort()).toEqual([...Array(11).fill(1), 3])
  expect(executions.filter(({ attribution_doubt }) => attribution_doubt)).toEqual([])
  expect(comparison.best_bet).not.toBeNull()
})
