import { expect, test } from 'vitest'
import { JournalReader } from '../../src/journal/reader.js'
import { callsIn } from '../../src/meter/session-usage.js'
import { answer, inAnotherProcess, newMeter, request, startTest, untilRefused, used } from '../support/meter.js'

const warningsOf = (meter) => new JournalReader(meter.settings.runFolder).read('journal').warnings

test('a call in no context goes to the only running test, and with none running outside tests', () => {
  const meter = newMeter()
  const execution = startTest(meter)
  answer(request(undefined, { meter }), used(1))
  execution.end('passed')
  answer(request(undefined, { meter }), used(2))
  expect([execution.root.totals().tokens.input, meter.outside.root.totals().tokens.input, warningsOf(meter)]).toEqual([
    1,
    2,
    [],
  ])
})

test('a call in no context while several tests run is uncertain, and puts them all in doubt', () => {
  const meter = newMeter()
  const running = [startTest(meter, 'a'), startTest(meter, 'b')]
  answer(request(undefined, { meter }), used(1))
  expect([callsIn(meter.outside.root)[0].attribution, ...running.map(({ inDoubt }) => inDoubt)]).toEqual([
    'uncertain',
    true,
    true,
  ])
})

test('a late call with nothing else running is its own test’s', () => {
  const execution = startTest(newMeter())
  execution.end('passed')
  answer(request(execution.root), used(1))
  expect(callsIn(execution.root)[0].attribution).toBeUndefined()
})

function oneAfterAnother(endFirst, options = {}) {
  const meter = newMeter(options)
  const first = startTest(meter, 'first', { max_turns: 2 })
  endFirst(first)
  return { meter, first, second: startTest(meter, 'second', { max_turns: 2 }) }
}

test('a late call while another test runs is uncertain, and the warning names both and the remedy', () => {
  const { meter, first, second } = oneAfterAnother((execution) => execution.end('passed'))
  answer(request(first.root), used(1))
  expect([callsIn(first.root)[0].attribution, second.inDoubt]).toEqual(['uncertain', true])
  expect(warningsOf(meter)).toEqual([
    { code: 'uncertain_attribution', message: expect.stringMatching(/"first".*"second".*usage\.bind/) },
  ])
})

test('uncertain calls count in the run cap, which stops the test that waits', () => {
  const { first, second } = oneAfterAnother((execution) => execution.end('passed'), { runBudget: { max_tokens: 300 } })
  expect(untilRefused(first.root)).toEqual([3, expect.stringContaining('reached its cap')])
  expect([first.stop, second.stop.classification]).toEqual([undefined, 'interrupted'])
})

test.for([
  [
    'timed out',
    (execution) =>
      execution.end('failed', { failure: { kind: 'timeout', name: 'Error', location: null }, message: '' }),
  ],
  ['was interrupted', (execution) => execution.end('interrupted')],
])('late calls of a test that %s are its own, under its budget', ([, cutShort]) => {
  const { first, second } = oneAfterAnother(cutShort)
  expect([untilRefused(first.root)[0], callsIn(first.root)[0].attribution, second.inDoubt, second.stop]).toEqual([
    2,
    undefined,
    false,
    undefined,
  ])
})

test('late calls of a test that timed out and has no budget go, with a warning', () => {
  const meter = newMeter()
  const execution = startTest(meter, 'loops')
  execution.end('failed', { failure: { kind: 'timeout', name: 'Error', location: null }, message: '' })
  answer(request(execution.root), used(1))
  expect(warningsOf(meter)).toEqual([{ code: 'calls_after_timeout', message: expect.stringContaining('"loops"') }])
})

test('a bound call is its own test’s whenever it comes', () => {
  const { first, second } = oneAfterAnother((execution) => execution.end('passed'))
  answer(request(first.root, { caller: { bound: true } }), used(1))
  expect([callsIn(first.root)[0].attribution, second.inDoubt]).toEqual([undefined, false])
})

test('a request that is no model call raises no doubt', () => {
  const { meter, first, second } = oneAfterAnother((execution) => execution.end('passed'))
  answer(request(first.root, { path: '/messages', body: { text: 'hello' } }), {})
  expect([second.inDoubt, warningsOf(meter)]).toEqual([false, []])
})

test('a call that one process moves to a child session moves in the others, and stays there', () => {
  const meter = newMeter()
  const { root } = startTest(meter)
  const child = root.child('sub-agent')
  const inGuest = inAnotherProcess(child)
  const call = request(inGuest.parent)
  root.entries()[0].moveTo(child, 2)
  answer(call, used(100))

  const moved = { calls: 1, tokens: { input: 100 }, premium_requests: 2 }
  expect([child.totals(), inGuest.totals()]).toMatchObject([moved, moved])
})

test('a process that began outside tests books a call to the test that has started since', () => {
  const meter = newMeter()
  const inGuest = inAnotherProcess(meter.outside.root)
  meter.shared.addGuest()
  const { root } = startTest(meter)
  answer(request(inGuest), used(7))
  expect([root.totals().tokens.input, meter.outside.root.totals().calls]).toEqual([7, 0])
})
