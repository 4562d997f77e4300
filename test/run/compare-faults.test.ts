import { existsSync } from 'node:fs'
import { describe, expect, inject, test } from 'vitest'
import { compare, executionsOf } from '../support/compare.js'
import { allRecords, launch, project, projectOf, succeeded, suite, summed, until } from '../support/project.js'
import { vendor } from '../support/vendor.js'

const right = () => ({ text: 'right' })
const questions = (server) => projectOf('compare/many-questions.js', server.env)

function expectNotMade(run, message) {
  expect(run.code, run.output).toBe(1)
  expect(run.output).toContain(message)
  expect(run.evidence.run.tests_failed).toBe(1)
}

describe('a comparison is not made', () => {
  test('if a swap meets no call, which one round shows', async () => {
    const server = await vendor(right)
    const run = await compare(questions(server), '--swap', 'gpt5=small,tiny')
    expectNotMade(run, '--swap gpt5 met no call. The tests asked for gpt-5.')
    expect(server.bill).toHaveLength(4)
  })

  test('if a swap meets no call in a grid, and its sides do not pass for the baseline', async () => {
    const run = await compare(questions(await vendor(right)), '--swap', 'planner:gpt-5=small', '--env', 'X=1,2')
    expectNotMade(run, '--swap planner:gpt-5 met no call')
    expect(executionsOf(run.test, 'planner=small, X=1').map(({ missing }) => missing)).toEqual(
      Array(4).fill('interrupted'),
    )
  })

  test('if the new model rejects every request, which the vendor gets to say once', async () => {
    const server = await vendor(({ model }) => (model === 'small' ? { status: 400 } : right()))
    const app = questions(server)
    const run = await compare(app, '--swap', 'gpt-5=small')
    expectNotMade(run, 'small answered no call in place of gpt-5')
    expect(run.output.match(/Rejected the key/g)).toHaveLength(1)
    expect(app.read('.quickstarted/evidence.json')).not.toContain('Rejected the key')
  })

  test('if no test uses a model', async () => {
    const run = await compare(questions(await vendor()), '--env', 'X=1,2', '-t', 'needs no model')
    expectNotMade(run, 'no test used a model')
  })

  test('if the vendor is down', async () => {
    const run = await compare(questions(await vendor(() => ({ status: 503 }))), '--env', 'X=1,2')
    expectNotMade(run, 'the side "1" has no result')
  })

  test('if the run reaches its cap', async () => {
    const server = await vendor(right)
    const run = await compare(questions(server), '--swap', 'gpt-5=small,tiny', '--max-run-tokens', '800')
    expectNotMade(run, 'reached its cap of 800 tokens')
    expect(server.bill).toHaveLength(6)
    expect(run.test.experiment.ended).toBe('interrupted')
    expect(run.test.comparison.recommended).toBe(null)
  })

  test('if a budget in dollars meets a model without a price', async () => {
    const server = await vendor(right)
    const run = await compare(questions(server), '--swap', 'gpt-5=small,tiny', '--max-usd', '1')
    expectNotMade(run, 'small')
    expect(server.bill.map(({ model }) => model)).toEqual(['small'])
  })

  test('if there is no test file', async () => {
    const run = await compare(project(), '--env', 'X=1,2', '--passWithNoTests')
    expect([run.code, run.output]).toEqual([1, expect.stringContaining('no test file was found')])
  })
})

test('tests that a failed hook kept from running are missing, and the summary says why', async () => {
  const run = succeeded(
    await compare(projectOf('compare/broken-hook.js', (await vendor()).env), '--env', 'PROMPT=v2,v1'),
  )
  expect(executionsOf(run.test, 'v2').filter(({ missing }) => missing)).toHaveLength(3)
  expect(run.stdout).toContain('a.test.js failed outside its tests on v2: no template for v2')
  expect(run.evidence.run.failed_files).toEqual(['a.test.js'])
})

test('a file whose hooks fail both before and after tests is listed for both', async () => {
  const app = projectOf('compare/two-broken-hooks.js', (await vendor()).env)
  const { evidence } = succeeded(await compare(app, '--env', 'PROMPT=v1,v2'))
  expect(evidence.run).toMatchObject({ failed_files: ['a.test.js'], failed_hooks: ['a.test.js'] })
})

test('a file that one side cannot import, and an error that no test handles, are named', async () => {
  const app = projectOf('compare/agents.js', (await vendor()).env, { 'b.test.js': suite('compare/bad-import.js') })
  const run = succeeded(await compare(app, '--env', 'PROMPT=v1,v2,v3'))
  expect(run.stdout).toContain('b.test.js failed outside its tests on v2: no module for v2')
  expect(run.stdout.match(/An error was not handled: .*/g)).toEqual(['An error was not handled: left behind'])
  const own = run.test.executions.filter((execution) => execution.case.startsWith('b.'))
  const endings = Object.fromEntries(own.map(({ side, missing, classification }) => [side, missing ?? classification]))
  expect(endings).toEqual({ v1: 'passed', v2: 'interrupted', v3: 'file' })
})

test('a variable that nothing reads gets a warning', async () => {
  const { evidence } = succeeded(await compare(questions(await vendor(right)), '--env', 'PROMT=v1,v2'))
  expect(evidence.warnings.map(({ code }) => code)).toContain('same_requests')
})

test('a baseline that never fails gets a warning if it is replayed, and another side does fail', async () => {
  const app = questions(await vendor(({ model }) => ({ text: model === 'tiny' ? 'wrong' : 'right' })))
  const warns = async (swap) => {
    const { evidence } = succeeded(await compare(app, '--swap', swap, '--mode', 'auto'))
    return evidence.warnings.some(({ code }) => code === 'chosen_recordings')
  }
  expect([await warns('gpt-5=tiny'), await warns('gpt-5=small'), await warns('gpt-5=tiny')]).toEqual([
    false,
    false,
    true,
  ])
})

test.for(['SIGINT', 'SIGKILL'])('after %s, what was paid for is saved as an unfinished comparison', async (signal) => {
  const server = await vendor(({ id }) => ({ text: 'right', hang: id === 7 }))
  const app = questions(server)
  const cli = `${inject('installed')}/node_modules/quickstarted/dist/cli.js`
  const running = launch(process.execPath, [cli, 'compare', '--swap', 'gpt-5=small,tiny'], app.root, server.env)
  await until(() => server.bill.length === 7)
  running.child.kill(signal)
  server.close()
  expect((await running.done).code).not.toBe(0)
  if (signal === 'SIGKILL') await app.run(['-t', 'needs no model'])
  const [{ run, tests }] = app.keptRuns()
  expect(run.status).toBe('interrupted')
  expect(summed(allRecords({ tests, outside_tests: [] }))).toEqual(summed(server.bill.slice(0, 6)))
  expect(tests).toMatchObject([{ id: 'compare', experiment: { ended: 'interrupted', planned: 12 } }])
})

test.for([
  ['', 'say what to compare'],
  ['--swap gpt-5', 'expected a name, "=" and values'],
  ['--swap gpt-5=gpt-5', 'there is nothing to compare'],
  ['--swap gpt-5=a,,b', "a model's name is empty"],
  ['--swap gpt-5=a --swap gpt-5=b', 'gpt-5 is in two flags'],
  ['--env X=1,2,1', '"1" is given twice'],
  ['--env QUICKSTARTED_MODE=live,replay', 'our own options cannot differ'],
  ['--agent one', 'say what to compare'],
  ['--env X=1,2 --side 3', 'the sides are "1", "2"'],
  ['--env X=1,2 --max-spend five', '--max-spend must be a number of dollars above 0'],
  ['--env X=1,2 --max-spent 5', 'the nearest valid one is --max-spend'],
  ['--env X=1,2 --shard=1/2', 'cannot be used with --shard=1/2'],
  ['--env X=1,2 --rpm 0', 'must be a number above 0'],
])('compare %s is bad input', async ([args, message]) => {
  const app = project()
  const run = await app.cli('compare', ...args.split(' ').filter(Boolean))
  expect([run.code, run.stderr]).toEqual([2, expect.stringContaining(message)])
  expect(existsSync(app.path('.quickstarted'))).toBe(false)
})

test('--max-spend needs prices', async () => {
  const run = await project({ 'pricing.toml': undefined }).cli('compare', '--env', 'X=1,2', '--max-spend', '5')
  expect([run.code, run.stderr]).toEqual([2, expect.stringContaining('--max-spend needs prices')])
})
