import { expect } from 'vitest'
import { allRecords, classes, config, succeeded, summed } from './project.js'
import { RECORD, REPLAY } from './recordings.js'

/** Runs a project live and then from its recordings, for `expectBilled` and `expectFreeReplay`. */
export async function recordAndReplay(app, server, args = []) {
  const { evidence: live } = succeeded(await app.run(args, RECORD))
  const bill = [...server.bill]
  const sent = server.requests.length
  const replay = await app.run(args, REPLAY)
  return { live, bill, replay, sentInReplay: server.requests.slice(sent) }
}

export function expectBilled({ live, bill }) {
  expect(bill.length).toBeGreaterThan(0)
  expect(live.totals).toMatchObject({ calls: bill.length, calls_without_usage: 0 })
  expect(summed([live.totals])).toEqual(summed(bill))
}

export function expectFreeReplay({ live, replay, sentInReplay }) {
  const { totals } = succeeded(replay).evidence
  expect(sentInReplay).toEqual([])
  expect([totals.calls, totals.not_billed]).toEqual([0, live.totals])
}

/** With `LOOP` set, the project's one test has an agent that would never end. */
export async function expectStoppedAt(turns, app, server, args = []) {
  app.write({ 'vitest.config.js': config({}, { budgets: { max_turns: turns } }) })
  const { code, evidence, output } = await app.run(args, { LOOP: '1' })
  expect([code, evidence.tests.flatMap(classes), server.bill.length], output).toEqual([1, ['budget_exhausted'], turns])
  expect(summed(allRecords(evidence))).toEqual(summed(server.bill))
}
