import { describe, expect, test } from 'vitest'
import { agentProject, agentVendor } from '../support/agent-programs.js'
import { HAS_NAMESPACES } from '../support/namespace.js'
import { shared } from '../support/project.js'
import { expectBilled, expectFreeReplay, expectStoppedAt, recordAndReplay } from '../support/three-ways.js'

const PROGRAMS = ['claude', 'codex', 'codex-sdk', 'gemini']

describe.skipIf(!HAS_NAMESPACES).each(PROGRAMS)('the real %s', { timeout: 240_000 }, (name) => {
  const runs = shared(async () => {
    const server = await agentVendor()
    return recordAndReplay(await agentProject(server, name), server)
  })

  test('is metered as billed', async () => expectBilled(await runs()))

  test('leaves no doubt about its cost', async () => {
    const { totals, warnings } = (await runs()).live
    expect([totals.calls, totals.cost_status, warnings]).toEqual([2, 'complete', []])
  })

  test('replays with no call', async () => expectFreeReplay(await runs()))

  test('on an endless loop, stops at exactly max_turns', async () => {
    const server = await agentVendor()
    await expectStoppedAt(4, await agentProject(server, name), server)
  })
})
