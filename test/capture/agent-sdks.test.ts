import { createServer } from 'node:http'
import { describe, expect, test } from 'vitest'
import { isolatedProject } from '../support/namespace.js'
import {
  classes,
  counters,
  named,
  projectOf,
  recordsOf,
  shared,
  succeeded,
  suite,
  suiteFolder,
  summed,
} from '../support/project.js'
import { expectBilled, expectFreeReplay, expectStoppedAt, recordAndReplay } from '../support/three-ways.js'
import { listen, vendor } from '../support/vendor.js'

/** Delegates once, unless the prompt says to loop, to fail after that, or to hang at once or after a tool. */
function script({ body, path }) {
  const said = JSON.stringify(body.messages)
  const isClaude = path.endsWith('/messages')
  const search = { tool: { name: isClaude ? 'Glob' : 'glob', input: { pattern: '*.none' } } }
  const hasResult = /tool_result|"role":"tool"/.test(said)
  if (said.includes('RESUME')) return {}
  if (said.includes('STALL')) return hasResult ? { hang: true } : search
  if (said.includes('LOOP')) return search
  if (said.includes('HANG')) return { hang: true }
  if (hasResult) return said.includes('FAIL') ? { status: 400 } : {}
  if (said.includes('SUBTASK')) return search
  const task = { description: 'look', prompt: 'SUBTASK' }
  return {
    tool: isClaude
      ? { name: 'Agent', input: { ...task, subagent_type: 'helper', run_in_background: false } }
      : { name: 'task', input: { ...task, name: 'looker', agent_type: 'general-purpose', mode: 'sync' } },
  }
}

async function agentProject(name, env = {}) {
  const server = await vendor(script)
  const files = { ...suiteFolder('agents'), 'a.test.js': suite(`agent-sdks/${name}`) }
  return { server, app: await isolatedProject(server, files, env) }
}

const PATIENT = ['--testTimeout=60000']

async function runAgent(name, env = {}) {
  const { server, app } = await agentProject(name, env)
  const run = await app.run(PATIENT)
  // The vendor drops every call itself when it closes, which tests that share this run must not see.
  return { ...run, server: { ...server, dropped: [...server.dropped] } }
}

const firstChild = ({ executions }) => {
  const [{ name, totals }] = executions[0].children
  return [name, summed([totals])]
}

describe('the real Claude runtime', () => {
  const run = shared(async () => succeeded(await runAgent('claude-sessions.js')))

  test.for([
    ['delegates', 0, 4],
    ['resumes', 4, 5],
    ['errs', 5, 8],
    ['leaves', 8, 9],
  ])('matches the bill in a test that %s', async ([name, from, to]) => {
    const { server, evidence } = await run()
    expect(summed([named(evidence, name).totals])).toEqual(summed(server.bill.slice(from, to)))
  })

  test('has every call counted, with its usage', async () => {
    const { server, evidence } = await run()
    expect(evidence.tests).toHaveLength(4)
    expect(evidence.totals).toMatchObject({ calls: server.bill.length, calls_without_usage: 0 })
  })

  test('has its sub-agent as a child', async () => {
    const { server, evidence } = await run()
    expect(firstChild(named(evidence, 'delegates'))).toEqual(['helper', summed(server.bill.slice(1, 3))])
  })

  test('has a complete cost for its priced model', async () => {
    expect((await run()).evidence.models['claude-opus-5'].cost_status).toBe('complete')
  })
})

describe('the real Copilot runtime, tracked twice', () => {
  const run = shared(async () => succeeded(await runAgent('copilot-tracked-twice.js')))

  test('matches the bill', async () => {
    const { server, evidence } = await run()
    expect(evidence.totals).toMatchObject({ calls: 4, cost_status: 'complete' })
    expect(summed([evidence.totals])).toEqual(summed(server.bill))
  })

  test('has its sub-agent as a child', async () => {
    const { server, evidence } = await run()
    expect(firstChild(evidence.tests[0])).toEqual(['general-purpose', summed(server.bill.slice(1, 3))])
  })
})

test('a Claude query that is left in the middle of its work shows that calls may be missing', async () => {
  const { evidence } = succeeded(await runAgent('claude-left-at-work.js'))
  expect(evidence.totals).toMatchObject({ calls_without_usage: 1, cost_status: 'partial' })
})

describe.for(['claude', 'copilot'])('the real %s runtime under guards', (SDK) => {
  const run = shared(() => runAgent('over-budget.js', { SDK }))

  test('is aborted by max_turns', async () => {
    const { server, evidence, output } = await run()
    const turns = named(evidence, 'turns')
    expect(classes(turns), output).toEqual(['budget_exhausted'])
    // The runtime is another process, so its next call can leave before the abort arrives. That call is not lost.
    const looped = server.bill.filter(({ body }) => JSON.stringify(body).includes('LOOP'))
    expect([3, 4]).toContain(looped.length)
    expect(turns.totals.calls).toBeGreaterThanOrEqual(looped.length)
  })

  test('is aborted by max_seconds, with the call in flight', async () => {
    const { server, evidence, output } = await run()
    const seconds = named(evidence, 'seconds')
    expect(classes(seconds), output).toEqual(['budget_exhausted'])
    expect(seconds.totals.calls_without_usage).toBe(1)
    expect(server.dropped).toContain(server.bill.at(-1).id)
  })

  test('is refused by replay before any call', async () => {
    const { server, code, output } = await runAgent('lingering.js', { SDK, QUICKSTARTED_MODE: 'replay' })
    expect([code, server.requests]).toEqual([1, []])
    expect(output).toContain('cannot be replayed')
  })
})

test.for(['claude', 'copilot'])('a call that the %s runtime drops when it is stopped is unknown', async (SDK) => {
  const server = await vendor(script)
  const hasHung = (prompt) => server.bill.some(({ hang, body }) => hang && JSON.stringify(body).includes(prompt))
  const front = await listen(
    createServer((request, response) => {
      const prompt = /^\/hung\/(.+)/.exec(request.url)?.[1]
      if (prompt) response.writeHead(hasHung(prompt) ? 200 : 404).end()
      else server.handle(request, response)
    }),
  )
  const files = { ...suiteFolder('agents'), 'a.test.js': suite('agent-sdks/dropped-calls.js') }
  const { evidence, output } = await (await isolatedProject(front, files, { VENDOR: front.url, SDK })).run(PATIENT)
  const hung = server.bill.filter(({ hang }) => hang).length
  expect(hung, output).toBe(SDK === 'claude' ? 2 : 1)
  expect(evidence.totals).toMatchObject({ calls: server.bill.length, calls_without_usage: hung })
})

describe.for([
  ['claude', 'helper'],
  ['copilot', 'general-purpose'],
])('tracking %s through the gateway', ([SDK, childName]) => {
  const runs = shared(async () => {
    const { server, app } = await agentProject('through-gateway.js', { SDK })
    return recordAndReplay(app, server, PATIENT)
  })

  test('counts nothing twice', async () => expectBilled(await runs()))

  test('names its sub-agent', async () => {
    const { live, bill } = await runs()
    expect(firstChild(live.tests[0])).toEqual([childName, summed(bill.slice(1, 3))])
  })

  test('replays with no call', async () => expectFreeReplay(await runs()))

  test('stops an endless loop at exactly max_turns', async () => {
    const { server, app } = await agentProject('through-gateway.js', { SDK })
    await expectStoppedAt(3, app, server, PATIENT)
  })
})

describe('an untracked Claude query', () => {
  const run = shared(async () => succeeded(await runAgent('claude-untracked.js')))

  test('is metered through env()', async () => {
    const { server, evidence } = await run()
    const { totals } = named(evidence, 'metered')
    expect([summed([totals]), totals.calls_without_usage]).toEqual([summed(server.bill.slice(0, 4)), 0])
  })

  test('is partial without it', async () => {
    expect(named((await run()).evidence, 'unseen').totals.cost_status).toBe('partial')
  })
})

test('tracking a Copilot session does not vouch for Copilot’s CLI', async () => {
  const { evidence } = succeeded(await projectOf('agent-sdks/copilot-beside-its-cli.js').run())
  expect(recordsOf(named(evidence, 'a'))).toMatchObject([{ process: 'copilot', usage_gap: 'unmetered' }])
})

describe('events are converted by their SDK’s conventions', () => {
  const run = shared(async () => succeeded(await projectOf('agent-sdks/made-up-events.js').run()))
  const played = async (name) => named((await run()).evidence, name)

  test('Claude’s messages with one id are one call', async () => {
    expect((await played('one id')).totals).toMatchObject({ calls: 1, tokens: { output: 180 } })
  })

  test('Claude’s modelUsage adds the calls that had no message', async () => {
    expect((await played('modelUsage')).totals).toMatchObject({ calls: 2, tokens: { input: 50, output: 90 } })
  })

  test('Claude’s results are running totals, which may start again', async () => {
    expect((await played('running totals')).totals.tokens).toMatchObject({ input: 16, output: 32 })
  })

  test('a Claude result without usage leaves its call abandoned', async () => {
    expect(recordsOf(await played('crash'))).toMatchObject([{ tokens: { input: 10 }, usage_gap: 'abandoned' }])
  })

  test('Copilot’s input includes its cached tokens', async () => {
    expect(counters(recordsOf(await played('copilot')).at(-1).tokens)).toEqual([10, 8, 2000, 3000])
  })

  test('Copilot’s events count once, and their cost is premium requests', async () => {
    expect((await played('copilot')).totals).toMatchObject({ calls: 3, premium_requests: 2, estimated_cost_usd: null })
  })
})
