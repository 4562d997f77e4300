import fc from 'fast-check'
import { expect, test } from 'vitest'
import { JournalReader } from '../../src/journal/reader.js'
import { newEntry } from '../../src/meter/entry.js'
import { inAnotherProcess, newMeter } from '../support/meter.js'

const NAMES = ['root', 'a', 'b']
const place = fc.nat(NAMES.length - 1)

/** One of two processes writes a call anew, with none to three records, or moves it. */
const step = fc.record({
  by: fc.nat(1),
  call: fc.nat(4),
  session: place,
  counts: fc.option(fc.array(fc.nat(1000), { maxLength: 3 }), { freq: 4 }),
})

const recordOf = (input) => ({
  model: 'm',
  requested_model: null,
  origin: 'live',
  tokens: { input, output: 0, cache_write: 0, cache_read: 0 },
})
const inputsOf = (records) => records.map(({ tokens }) => tokens.input).sort((a, b) => a - b)

test('the evidence and every process agree on whose each record is, however calls are rewritten and moved', () => {
  const property = fc.property(fc.array(step, { maxLength: 30 }), (steps) => {
    const meter = newMeter()
    const { root } = meter.outside
    const own = [root, root.child('a'), root.child('b')]
    const guest = inAnotherProcess(root).execution.books
    const copies = own.map((session) => guest.shared.sessions.get(session.key()))
    const calls = new Map()

    for (const { by, call, session, counts } of steps) {
      const sessions = by === 0 ? own : copies
      const known = calls.get(call)
      const entry = known ? sessions[0].entries().find((each) => each.key() === known.key) : newEntry(sessions[session])
      const expected = known ?? { session, counts: [] }
      if (counts || !known) {
        expected.counts = counts ?? []
        entry.write(expected.counts.map(recordOf))
      } else {
        expected.session = session
        entry.moveTo(sessions[session])
      }
      calls.set(call, { ...expected, key: entry.key() })
    }

    const inSession = (at) => [...calls.values()].flatMap(({ session, counts }) => (session === at ? counts : []))
    const expected = NAMES.map((_, at) => inputsOf(inSession(at).map(recordOf)))
    const recordsIn = (session) =>
      session.entries().flatMap((entry) => (entry.session === session ? entry.records : []))
    const { sessions: filed } = new JournalReader(meter.settings.runFolder).read('journal')
    expect(own.map((session) => inputsOf(filed.get(session.key()).session.records))).toEqual(expected)
    expect(own.map(recordsIn).map(inputsOf)).toEqual(expected)
    expect(copies.map(recordsIn).map(inputsOf)).toEqual(expected)
    meter.close()
    guest.close()
  })
  fc.assert(property, { seed: 1, numRuns: 150 })
})
