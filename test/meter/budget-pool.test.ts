import { expect, onTestFinished, test, vi } from 'vitest'
import { Budget } from '../../src/meter/budget.js'
import { answer, inAnotherProcess, newMeter, request, startTest, untilRefused, used } from '../support/meter.js'

function ended(meter, budgets, calls = 0) {
  const execution = startTest(meter, 'ended', budgets)
  for (let call = 0; call < calls; call++) answer(request(execution.root), used(100))
  execution.end('passed')
  return execution
}

/** Calls in the context of `starter`, which made one of its own, are uncertain while `running` runs. */
function sharedQueue(budgets, meter = newMeter()) {
  return { meter, starter: ended(meter, budgets, 1), running: startTest(meter, 'running', budgets) }
}

test.for([
  ['max_turns', 3],
  ['max_tokens', 300],
  ['max_usd', 0.3],
])('uncertain calls get what is left of all %s, and then the running test is stopped', ([budget, limit]) => {
  const { starter, running } = sharedQueue({ [budget]: limit })
  expect(untilRefused(starter.root)).toEqual([5, expect.stringMatching(`${budget} has no room.*usage.bind`)])
  expect(starter.stop).toBeUndefined()
  // The fault may be another test's, so the result counts against no side.
  expect(running.end('passed')).toMatchObject({ classification: 'budget_exhausted', budget, missing: 'interrupted' })
})

test('parallel calls cannot overshoot the turns, and those that hold one may leave', () => {
  const { starter } = sharedQueue({ max_turns: 2 })
  const calls = Array.from({ length: 4 }, () => request(starter.root))
  expect(calls.map(({ action }) => action)).toEqual(['pass', 'pass', 'pass', 'refuse'])
  expect(calls[2].observer.sending()).toBeUndefined()
})

test('a rejected call takes no turn', () => {
  const { starter } = sharedQueue({ max_turns: 2 })
  answer(request(starter.root), {}, 429)
  expect(untilRefused(starter.root)[0]).toBe(3)
})

test.for([
  ['max_tokens', { model: 'm', choices: [] }],
  ['max_usd', used(1)],
])('calls that %s cannot count go once for each test', ([budget, reply]) => {
  const { starter } = sharedQueue({ [budget]: 1000 })
  const finish = (admission) => answer(admission, { ...reply, model: 'unpriced' })
  expect(untilRefused(starter.root, finish)[0]).toBe(2)
})

test('a later test has its whole budget, however far the last call went past', () => {
  const { meter, starter, running } = sharedQueue({ max_tokens: 300 })
  answer(request(starter.root), used(10_000))
  running.end('passed')
  startTest(meter, 'later', { max_tokens: 300 })
  expect(untilRefused(starter.root)[0]).toBe(3)
})

test.for([
  ['made a call', 1, Number.POSITIVE_INFINITY],
  ['made none', 0, 3],
])('after a test without a budget that %s', ([, calls, allowed]) => {
  const meter = newMeter()
  ended(meter, {}, calls)
  expect(untilRefused(sharedQueue({ max_turns: 2 }, meter).starter.root)[0]).toBe(allowed)
})

test.for([
  ['the test in whose context they come', {}, { max_turns: 1 }],
  ['a running test', { max_turns: 1 }, {}],
])('they all go if %s has no budget', ([, ofStarter, ofRunning]) => {
  const meter = newMeter()
  const starter = ended(meter, ofStarter)
  startTest(meter, 'running', ofRunning)
  expect(untilRefused(starter.root)[0]).toBe(Number.POSITIVE_INFINITY)
})

test('a process that tests share stops them too', () => {
  const meter = newMeter()
  const running = ['a', 'b'].map((name) => startTest(meter, name, { max_turns: 2 }))
  meter.shared.addGuest()
  expect(untilRefused(inAnotherProcess(meter.outside.root))[0]).toBe(4)
  expect(running.map(({ stop }) => stop.budget)).toEqual(['max_turns', 'max_turns'])
})

test('a server that several files share goes by the budgets of their tests', () => {
  const server = newMeter()
  const candidates = [1, 2].map((max_turns) => startTest(newMeter(), 'a', { max_turns }))
  expect(untilRefused(server.outside.root, undefined, { caller: { candidates } })[0]).toBe(3)
})

test('a call costs no more work after many tests than after one', () => {
  const leftOf = vi.spyOn(Budget.prototype, 'leftOf')
  onTestFinished(() => leftOf.mockRestore())
  const [few, many] = [1, 200].map((tests) => {
    const meter = newMeter()
    for (let each = 0; each < tests; each++) ended(meter, { max_turns: 3 })
    leftOf.mockClear()
    answer(request(sharedQueue({ max_turns: 3 }, meter).starter.root), used(100))
    return leftOf.mock.calls.length
  })
  expect(many).toBe(few)
})
