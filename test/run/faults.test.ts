import { appendFileSync, readdirSync, utimesSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { saved } from '../support/evidence.js'
import {
  allRecords,
  classes,
  config,
  named,
  project,
  projectOf,
  shared,
  succeeded,
  suite,
  suiteFolder,
  summed,
  until,
} from '../support/project.js'
import { runSuite } from '../support/run-suite.js'
import { vendor } from '../support/vendor.js'

/** Each call on the bill is in the evidence: exactly or, if its answer never came, as unknown. */
function expectAccounted(evidence, { bill }) {
  const answered = bill.filter(({ path }) => !path.includes('/hang/'))
  expect(bill.length).toBeGreaterThan(0)
  expect(evidence.totals).toMatchObject({ calls: bill.length, calls_without_usage: bill.length - answered.length })
  expect(summed(allRecords(evidence))).toEqual(summed(answered))
}

test.for([
  ['a throw', ['failed']],
  ['a timeout', ['failed']],
  ['retry', ['failed', 'failed', 'passed']],
  ['retry after a timeout', ['failed', 'passed']],
  ['repeats', ['passed', 'passed', 'passed']],
  ['a failing hook', ['failed']],
  ['a failing import', []],
  ['a call that outlives its test', ['passed', 'passed']],
  ['a call that outlives its file', ['passed']],
  ['a killed worker', ['interrupted'], 'interrupted'],
])('spend is kept through %s', async ([MISHAP, expected, status = 'finished']) => {
  const { evidence, server } = await runSuite('faults/mishaps.js', { env: { MISHAP } })
  expectAccounted(evidence, server)
  expect([evidence.tests.flatMap(classes), evidence.run.status]).toEqual([expected, status])
})

test("a first call that comes after its test is booked to it, with the test's own result and time", async () => {
  const { evidence, server } = await runSuite('faults/late-first-calls.js')
  expectAccounted(evidence, server)
  const callsOf = (test) => test.executions.map(({ totals }) => totals.calls)
  expect(evidence.tests.map((test) => [test.name, test.outcome, classes(test), callsOf(test)]).sort()).toEqual([
    ['fails', 'failed', ['failed'], [1]],
    ['passes when retried', 'passed', ['failed', 'passed'], [1, 0]],
    ['passes', 'passed', ['passed'], [1]],
  ])
  expect(named(evidence, 'fails').executions[0].failure).toMatchObject({ kind: 'assertion', location: 'a.test.js:17' })
  const { started_at, duration_ms, records } = named(evidence, 'passes').executions[0]
  expect(duration_ms).toBeGreaterThan(40)
  expect(Date.parse(records[0].started_at) - (Date.parse(started_at) + duration_ms)).toBeGreaterThan(900)
})

test.for([[[]], [['--max-turns=5']]])(
  'a failure is shown with no frame of ours, with the flags %j',
  async ([flags]) => {
    const { output } = await projectOf('faults/plain-failure.js').cli('run', ...flags)
    expect(output.match(/❯ .*:\d+:\d+/g)).toEqual([expect.stringMatching(/^❯ a\.test\.js:4:/)])
  },
)

test('a refusal is shown with no frame of ours', async () => {
  const server = await vendor()
  const { output } = await projectOf('faults/plain-failure.js', server.env).cli('run', '--mode=replay', '-t', 'refused')
  expect(output).toContain('Error: quickstarted: no recording matches')
  expect(output).not.toMatch(/❯ .*quickstarted\/dist/)
})

test('spend is kept through --bail', async () => {
  const server = await vendor()
  const { evidence, code } = await project(suiteFolder('faults/bail'), server.env).run(['--bail=1', '--maxWorkers=2'])
  expectAccounted(evidence, server)
  expect([code, evidence.run.status]).toEqual([1, 'interrupted'])
  expect(evidence.tests.flatMap(classes)).toEqual(['failed', 'interrupted'])
})

async function startAndHang() {
  const server = await vendor()
  const app = projectOf('faults/done-and-hanging.js', server.env, { 'free.test.js': suite('general/no-call.js') })
  const running = app.start(['run', '--reporter=quickstarted', 'a.test.js'])
  await until(() => server.bill.length === 3)
  const kill = async (signal) => {
    running.child.kill(signal)
    await until(() => running.child.exitCode !== null || running.child.signalCode !== null)
    server.close()
    return running.done
  }
  return { server, app, kill }
}

test.for(['SIGINT', 'SIGTERM'])('spend is kept through %s', async (signal) => {
  const { server, app, kill } = await startAndHang()
  const { code, stdout } = await kill(signal)
  expect(code).not.toBe(0)
  expectAccounted(app.evidence(), server)
  expect([app.evidence().run.status, app.evidence().tests.flatMap(classes)]).toEqual([
    'interrupted',
    ['passed', 'interrupted'],
  ])
  expect(stdout).toContain('the run was interrupted')
})

describe('after SIGKILL, even with a torn last line in the journal, the next run', () => {
  const run = shared(async () => {
    const { server, app, kill } = await startAndHang()
    // A worker that lived on would write after the torn line, which would then be a damaged one.
    process.kill(Number(app.read('worker.pid')), 'SIGSTOP')
    await kill('SIGKILL')
    process.kill(Number(app.read('worker.pid')), 'SIGKILL')
    const journals = readdirSync(app.path('.quickstarted/journal'), { recursive: true })
    const journal = journals.find((name) => name.endsWith('.jsonl'))
    appendFileSync(app.path(`.quickstarted/journal/${journal}`), '[["usage",9,2,[{"mo')
    return { server, app, next: succeeded(await app.run(['free'])) }
  })

  test('recovers the evidence as an interrupted run', async () => {
    const { app, server } = await run()
    expect(app.keptRuns()).toMatchObject([{ run: { status: 'interrupted' } }])
    expectAccounted(app.keptRuns()[0], server)
  })

  test('says so', async () => {
    expect((await run()).next.stdout).toContain('Recovered the evidence')
  })

  test('does not count that spend as its own', async () => {
    expect((await run()).next.evidence.totals.calls).toBe(0)
  })

  test('removes the journal', async () => {
    expect(readdirSync((await run()).app.path('.quickstarted/journal'))).toEqual([])
  })
})

test('after SIGKILL, runs counts what the killed run spent', async () => {
  const { server, app, kill } = await startAndHang()
  await kill('SIGKILL')
  const { total } = JSON.parse(succeeded(await app.cli('runs', '--json')).stdout)
  expectAccounted({ ...app.keptRuns()[0], totals: total.billed }, server)
})

test('after SIGKILL, show says that it has only the run before', async () => {
  const { app, kill } = await startAndHang()
  await kill('SIGKILL')
  const [id] = readdirSync(app.path('.quickstarted/journal'))
  const warningWith = async (runId) => {
    app.write({ '.quickstarted/evidence.json': saved([], { id: runId }) })
    return succeeded(await app.cli('show')).stderr
  }
  expect(await warningWith('20200101T000000000Z-a')).toContain('a later run is still going or was killed')
  expect(await warningWith(`${id}z`)).toBe('')
})

test('a second run in the folder leaves a running one alone', async () => {
  const { server, app, kill } = await startAndHang()
  const other = await vendor()
  const second = succeeded(await app.run(['-t', 'done'], other.env))
  expect(second.stdout).not.toContain('Recovered')
  await kill('SIGTERM')
  const [first, kept] = app.keptRuns()
  expectAccounted(first, server)
  expectAccounted(kept, other)
})

test('a process that writes to the journal’s folder while it is deleted does not fail the run', async () => {
  const run = await runSuite('faults/writes-after-the-run.js')
  run.app.write({ stop: '' })
  expectAccounted(succeeded(run).evidence, run.server)
  expect(succeeded(await run.app.run(['--passWithNoTests', 'nothing'])).output).not.toContain('Recovered')
})

test('what such a process left is deleted later, and a folder that is being made is not', async () => {
  const folders = { left: 'late.jsonl', opened: 'open', fresh: 'late.jsonl' }
  const files = Object.entries(folders).map(([name, file]) => [`.quickstarted/journal/${name}/${file}`, ''])
  const app = project(Object.fromEntries(files))
  for (const name of ['left', 'opened']) utimesSync(app.path(`.quickstarted/journal/${name}`), 1, 1)
  succeeded(await app.cli('runs'))
  expect(readdirSync(app.path('.quickstarted/journal'))).toEqual(['fresh', 'opened'])
})

test('an output folder that cannot be written stops the run before any call', async () => {
  const { code, output, server } = await runSuite('general/one-call.js', { files: { '.quickstarted': 'a file' } })
  expect([code, server.requests, output]).toEqual([1, [], expect.stringContaining('evidence cannot be written there')])
})

test('evidence that cannot be saved is reported loudly, with the totals still printed', async () => {
  const { code, output } = await runSuite('faults/blocks-kept-runs.js')
  expect(code).toBe(1)
  for (const text of ['tokens: 101 in / 11 out', 'THE EVIDENCE WAS NOT SAVED']) expect(output).toContain(text)
})

test('a damaged line in the journal leaves the cost partial, and the run interrupted', async () => {
  const files = { 'pricing.toml': '[models]\ngpt-5 = { input = 1, output = 1, cache_read = 1, cache_write = 1 }' }
  const { code, evidence, output } = await runSuite('faults/damages-the-journal.js', { files })
  expect([code, evidence.run.status, evidence.totals.cost_status]).toEqual([1, 'interrupted', 'partial'])
  expect(named(evidence, 'before').totals.cost_status).toBe('complete')
  expect(evidence.tests.map(({ executions }) => executions[0].attribution_doubt)).toEqual([undefined, true])
  expect(output).toContain("a line of the run's journal cannot be read")
})

describe.skipIf(process.platform !== 'linux')('once the disk is full', () => {
  const files = {
    'little-room.js': suite('faults/little-room.js'),
    'vitest.config.js': config({}, { ignoreProcesses: ['prlimit'] }),
  }
  const run = shared(() => runSuite('faults/fills-the-disk.js', { files }))

  test('no call starts, and those before are kept', async () => {
    const { server, evidence } = await run()
    expect(server.bill.length).toBeLessThan(100)
    expectAccounted(evidence, server)
  })

  test('the run is interrupted, and says why', async () => {
    const { code, evidence, output } = await run()
    expect([code, evidence.run.status]).toEqual([1, 'interrupted'])
    expect(output).toContain('THE JOURNAL COULD NOT BE WRITTEN')
  })

  test('Ctrl-C leaves no call out of the evidence', async () => {
    const server = await vendor()
    const app = projectOf('faults/fills-the-disk-and-waits.js', server.env, files)
    const running = app.start(['run', '--reporter=quickstarted'])
    await until(() => running.stdout.includes('looped'))
    running.child.kill('SIGINT')
    await running.done
    expect(server.bill.length).toSatisfy((calls) => calls > 0 && calls < 300)
    expect(app.evidence().totals.calls).toBe(server.bill.length)
  })
})

test('a worker that outlives a killed Vitest stops spending', async () => {
  const server = await vendor()
  const app = projectOf('faults/steady-calls.js', server.env)
  const running = app.start(['run', '--reporter=quickstarted'])
  await until(() => server.bill.length > 2)
  running.child.kill('SIGKILL')
  const atKill = server.bill.length
  await running.done
  await sleep(1000)
  expect(server.bill.length - atKill).toBeLessThan(10)
  await app.run(['-t', 'nothing'])
  expect(app.keptRuns()[0].totals.calls).toBeGreaterThanOrEqual(server.bill.length)
})
