import { describe, expect, test } from 'vitest'
import { exampleProject } from '../support/example.js'
import {
  allRecords,
  classes,
  launch,
  project,
  projectOf,
  shared,
  succeeded,
  suiteFolder,
  summed,
} from '../support/project.js'
import { filesIn, RECORD, REPLAY, recorded } from '../support/recordings.js'
import { runSuite } from '../support/run-suite.js'
import { sdkProject } from '../support/sdk-project.js'
import { vendor } from '../support/vendor.js'

const written = (app) => recorded(app) + Object.values(filesIn(app, '.quickstarted')).join()

describe('the example suite', () => {
  const run = shared(async () => {
    const app = exampleProject()
    const live = succeeded(await app.run([], RECORD))
    return { app, live, replayed: succeeded(await app.run([], { ...REPLAY, QUICKSTARTED_MAX_RUN_TOKENS: '1' })) }
  })

  test('replays with no server and no keys, for nothing', async () => {
    const { live, replayed } = await run()
    const not_billed = live.evidence.totals
    expect(replayed.evidence.totals).toMatchObject({ calls: 0, estimated_cost_usd: null, not_billed })
  })

  test('says in replay what it would have cost', async () => {
    expect((await run()).replayed.stdout).toContain('would have cost $')
  })

  test('leaves its key in no file', async () => {
    expect(written((await run()).app)).not.toContain('stand-in-key')
  })
})

describe('with every real client', () => {
  const run = shared(async () => {
    const { app, server } = await sdkProject()
    const live = succeeded(await app.run([], RECORD))
    const saved = written(app)
    const sent = server.requests.length
    return { server, live, saved, sent, replayed: await app.run([], REPLAY) }
  })

  test('recording says which calls it cannot keep', async () => {
    expect((await run()).live.stdout).toContain('was not recorded')
  })

  test('recording saves no key, signature or cookie', async () => {
    expect((await run()).saved).not.toMatch(/dummy-key|AKIADUMMY|Signature=|vendor-cookie/)
  })

  test('replay never calls out', async () => {
    const { server, sent } = await run()
    expect(server.requests).toHaveLength(sent)
  })

  test('replay gives the recorded usage, or refuses the call', async () => {
    const { live, replayed } = await run()
    expect(replayed.evidence.tests).toHaveLength(28)
    for (const [at, { name, outcome, totals }] of replayed.evidence.tests.entries()) {
      if (/HTTP\/2|unwrapped/.test(name)) expect.soft(outcome, name).toBe('failed')
      else expect.soft([outcome, totals.not_billed], name).toEqual(['passed', live.evidence.tests[at].totals])
    }
  })
})

test('the command that records what is missing keeps the limits of the run', async () => {
  const app = projectOf('replay/changed-prompt.js', { ...(await vendor()).env, PROMPT: 'Is it on sale?' })
  const { output } = await app.cli('run', '--mode', 'replay', '--rpm', '600', '--max-turns', '9')
  expect(output).toContain('run --mode auto --max-turns=9 --rpm=600')
})

describe('a changed prompt', () => {
  const run = shared(async () => {
    const server = await vendor()
    const env = { ...server.env, PROMPT: 'Is it on sale?' }
    const app = projectOf('replay/changed-prompt.js', env)
    succeeded(await app.run([], { ...RECORD, PROMPT: 'Is it in stock?' }))
    const missed = await app.run([], REPLAY)
    const sentBeforeMending = server.requests.length
    const command = /quickstarted (run --mode auto.*)/.exec(missed.output)?.[1]
    const mended = await launch('sh', ['-c', `node ../node_modules/quickstarted/dist/cli.js ${command}`], app.root, env)
      .done
    return { server, missed, sentBeforeMending, mended, replayed: await app.run([], REPLAY) }
  })

  test('fails with no call, though the test swallows the error', async () => {
    const { missed, sentBeforeMending } = await run()
    expect([missed.code, sentBeforeMending]).toEqual([1, 2])
  })

  test('is shown beside the recorded one', async () => {
    expect((await run()).missed.output).toMatch(
      /body.messages\[0\].content\s+recorded: "Is it in stock\?"\s+sent: +"Is it on sale\?"/,
    )
  })

  test('gives a command that mends only that test', async () => {
    const { server, mended, replayed } = await run()
    succeeded(mended)
    succeeded(replayed)
    expect(server.requests).toHaveLength(3)
  })
})

describe('requests that differ only in key order, host and ignored fields', () => {
  const run = shared(async () => {
    const server = await vendor()
    const app = project(suiteFolder('replay/equal-requests'))
    succeeded(await app.vitest([], { ...RECORD, ...server.env }))
    server.close()
    const VENDOR = server.url.replace('127.0.0.1', 'localhost')
    return { ...succeeded(await app.vitest([], { ...REPLAY, VENDOR })), app, server }
  })

  test('match their recordings', async () => {
    const { evidence, server } = await run()
    expect(summed([evidence.totals.not_billed])).toEqual(summed(server.bill))
  })

  test('get their answers in the recorded order', async () => {
    const { app } = await run()
    expect(app.read('replay').split('\n').sort()).toEqual(app.read('record').split('\n').sort())
  })

  test('are saved without the query’s key, or a key that the vendor echoes', async () => {
    expect(written((await run()).app)).not.toMatch(/query-record|echoed-secret/)
  })
})

describe('in replay', () => {
  const evidence = shared(async () => {
    const { app } = succeeded(await runSuite('replay/record-and-two-calls.js', { env: RECORD }))
    await app.cli('run', '--mode', 'replay', '--max-turns', '2')
    return app.evidence()
  })

  test('explicit records are not spend', async () => {
    expect(allRecords(await evidence()).map(({ origin }) => origin)).toEqual(['replay', 'replay'])
  })

  test('budgets still apply', async () => {
    expect(classes((await evidence()).tests[0])).toEqual(['budget_exhausted'])
  })
})

test('an interrupted recording run leaves the recordings whole', async () => {
  const { app } = succeeded(await runSuite('replay/dies-midway.js', { env: RECORD }))
  const before = filesIn(app)
  expect((await app.run([], { ...RECORD, DIE: '1' })).code).toBe(1)
  expect(filesIn(app)).toEqual(before)
})

describe('replay', () => {
  const run = shared(async () => {
    let attempts = 0
    const script = ({ path }) => (path.includes('flaky') && attempts++ === 0 ? { status: 429 } : {})
    const { app, server, evidence } = succeeded(await runSuite('replay/rough-calls.js', { env: RECORD, script }))
    return { server, live: evidence, replayed: succeeded(await app.run([], REPLAY)).evidence }
  })

  test('gives a retried call and an abandoned stream as they went', async () => {
    const { live, replayed } = await run()
    expect(replayed.totals.not_billed).toEqual(live.totals)
  })

  test('leaves an app’s own route alone', async () => {
    const { requests } = (await run()).server
    expect(requests.slice(4).map(({ path }) => path)).toEqual(['/400/messages'])
  })
})
