import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import {
  answer,
  inAnotherProcess,
  newMeter,
  request,
  runFolder,
  startTest,
  untilRefused,
  used,
} from '../support/meter.js'

const STREAM = { body: { model: 'm', stream: true, messages: ['x'.repeat(300)] } }

function beginStream({ observer }, isBeingRead = () => true) {
  observer.respond({ status: 200, header: () => 'text/event-stream', isBeingRead })
  observer.write(Buffer.from('data: {"model":"m","choices":[{"delta":{"content":"a"}}]}\n\n'))
}

function abandon(admission) {
  beginStream(admission)
  admission.observer.end('abandoned')
}

// A token costs a tenth of a cent.
describe.for([
  ['a budget', (limits) => startTest(newMeter(), 'a', limits).root],
  ['the run cap', (limits) => startTest(newMeter({ runBudget: limits })).root],
])('%s', ([, under]) => {
  test('stops at its tokens and at its dollars', () => {
    expect([untilRefused(under({ max_tokens: 250 }))[0], untilRefused(under({ max_usd: 0.3 }))[0]]).toEqual([3, 3])
  })

  test('counts a reported cost that is above the estimate', () => {
    expect(untilRefused(under({ max_usd: 1 }), (admission) => answer(admission, used(1, 0, { cost: 0.5 })))[0]).toBe(2)
  })

  test('in dollars stops at a missing rate, and names it', () => {
    const cached = used(100, 0, { prompt_tokens_details: { cached_tokens: 99 } })
    expect(untilRefused(under({ max_usd: 1 }), (admission) => answer(admission, cached))).toEqual([
      1,
      expect.stringContaining('cache_read'),
    ])
  })

  test('stops after an answer without usage', () => {
    const refusal = untilRefused(under({ max_tokens: 1e9 }), (admission) => answer(admission, { choices: [] }))
    expect(refusal).toEqual([1, expect.stringContaining('cannot be kept')])
  })

  test.for([{ max_tokens: 3000 }, { max_usd: 3 }])(
    'of %j charges an estimate for abandoned streams, which stay unknown',
    (limits) => {
      const session = under(limits)
      expect(untilRefused(session, abandon, STREAM)).toEqual([3, expect.stringContaining('an estimated')])
      expect(session.totals()).toMatchObject({ calls_without_usage: 3, tokens: { input: null, output: null } })
    },
  )

  test('charges the estimate for streams that nobody reads, but not for those being read', () => {
    expect(
      untilRefused(under({ max_tokens: 3000 }), (admission) => beginStream(admission, () => false), STREAM)[0],
    ).toBe(3)
    expect(untilRefused(under({ max_tokens: 3000 }), beginStream, STREAM)[0]).toBe(Number.POSITIVE_INFINITY)
  })

  test('refuses a call that has waited for a connection while others spent', () => {
    const session = under({ max_tokens: 100 })
    const [first, second] = [request(session), request(session)]
    expect(first.observer.sending()).toBeUndefined()
    answer(first, used(100))
    expect([second.observer.sending(), session.totals().calls]).toEqual([expect.any(Error), 1])
  })
})

test('calls in flight hold their turns, and may go after a later one was refused', () => {
  const { root } = startTest(newMeter(), 'a', { max_turns: 2 })
  const admissions = [request(root), request(root), request(root)]
  expect(admissions.map(({ action }) => action)).toEqual(['pass', 'pass', 'refuse'])
  expect(admissions[1].observer.sending()).toBeUndefined()
})

test('a judge counts in the run cap and in no budget', () => {
  const execution = startTest(newMeter({ runBudget: { max_tokens: 500 } }), 'a', { max_turns: 1, max_tokens: 50 })
  expect(untilRefused(execution.root.child('judge', 'judge'))).toEqual([5, expect.stringContaining('its cap')])
})

test('mocked calls count in budgets and not in the run cap', () => {
  const meter = newMeter({ runBudget: { max_tokens: 100 }, mockHosts: ['vendor.test'] })
  expect([untilRefused(startTest(meter, 'a', { max_turns: 4 }).root)[0], meter.cap.stopReason()]).toEqual([
    4,
    undefined,
  ])
})

test('a cap that cannot keep its count stops the run', () => {
  const meter = newMeter({ runBudget: { max_tokens: 100 }, lastingFolder: `${runFolder()}/gone` })
  expect(untilRefused(startTest(meter).root)).toEqual([0, expect.stringContaining('cannot keep its count')])
})

test('however processes take turns, one execution never has more calls than max_turns, and all agree on its totals', () => {
  const step = fc.record({
    process: fc.nat(2),
    action: fc.constantFrom('ask', 'ask', 'answer', 'reject'),
    tokens: fc.integer({ min: 1, max: 99 }),
  })
  const property = fc.property(fc.nat(6), fc.array(step, { maxLength: 30 }), (max_turns, steps) => {
    const { root } = startTest(newMeter(), 'a', { max_turns })
    const sessions = [root, inAnotherProcess(root), inAnotherProcess(root)]
    const open = [[], [], []]
    const bill = { calls: 0, input: 0 }
    for (const { process, action, tokens } of steps) {
      const admission = action === 'ask' ? request(sessions[process]) : open[process].shift()
      if (admission?.action !== 'pass') continue
      if (action === 'ask') open[process].push(admission)
      else answer(admission, used(tokens), action === 'answer' ? 200 : 429)
      bill.calls += { ask: 1, answer: 0, reject: -1 }[action]
      if (action === 'answer') bill.input += tokens
      expect(bill.calls).toBeLessThanOrEqual(max_turns)
    }
    for (const session of sessions) {
      expect({ calls: session.totals().calls, input: session.totals().tokens.input ?? 0 }).toEqual(bill)
      session.execution.books.close()
    }
  })
  fc.assert(property, { seed: 11, numRuns: 150 })
})

test('of two processes that claim the last turn at once, the one that wrote first has it', () => {
  const { root } = startTest(newMeter(), 'a', { max_turns: 1 })
  const [first, second] = [inAnotherProcess(root), inAnotherProcess(root)]
  const { journal } = second.execution.books
  const flush = journal.flush
  let rival = null
  journal.flush = () => {
    rival ??= request(first)
    flush.call(journal)
  }
  expect([request(second).action, rival.action, root.totals().calls]).toEqual(['refuse', 'pass', 1])
})
