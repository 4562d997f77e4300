import { readdirSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { allRecords, config, projectOf, shared, succeeded, suite, until } from '../support/project.js'
import { vendor } from '../support/vendor.js'

const kindsIn = (evidence) => allRecords(evidence).map(({ prompt_parts }) => prompt_parts?.map(({ kind }) => kind))
const ON = { QUICKSTARTED_TRANSCRIPTS: '1' }

test.for([
  ['VM threads', 'general/one-call.js', ['--pool=vmThreads']],
  ['fake timers', 'runs/fake-timers.js'],
  ['a mocked disk', 'runs/mocked-disk.js'],
  ['a hook outside tests', 'runs/call-in-a-hook.js'],
])('a call has its parts and its transcript under %s', async ([, name, args]) => {
  const app = projectOf(name, (await vendor()).env)
  expect(kindsIn(succeeded(await app.run(args, ON)).evidence)).toEqual([['user']])
  expect(app.read('.quickstarted/evidence.transcripts.jsonl')).toContain('answer 1')
})

test('a global setup’s call has its parts', async () => {
  const files = {
    'setup.js': suite('runs/setup-with-a-call.js'),
    'vitest.config.js': config({ globalSetup: 'setup.js' }),
  }
  const app = projectOf('general/no-call.js', (await vendor()).env, files)
  expect(kindsIn(succeeded(await app.run()).evidence)).toEqual([['user']])
})

test('a replayed call has the parts that it had live', async () => {
  const app = projectOf('general/one-call.js', (await vendor()).env)
  const partsIn = async (mode) =>
    allRecords(succeeded(await app.run([], { QUICKSTARTED_MODE: mode })).evidence)[0].prompt_parts
  const live = await partsIn('record')
  expect([live.length, await partsIn('replay')]).toEqual([1, live])
})

describe('a killed run, once it is recovered', () => {
  const recovery = shared(async () => {
    const server = await vendor(({ id }) => ({ hang: id > 1 }))
    const app = projectOf('runs/two-calls-and-a-free-test.js', server.env)
    const running = app.start(['run', '--reporter=quickstarted', '--pool=threads'], ON)
    await until(() => server.bill.length === 2)
    running.child.kill('SIGKILL')
    await running.done
    succeeded(await app.run(['-t', 'free']))

    const kept = readdirSync(app.path('.quickstarted/runs')).find((name) => name.endsWith('.json'))
    return { app, recovered: app.evidence(`.quickstarted/runs/${kept}`) }
  })

  test('has its parts', async () => {
    expect(kindsIn((await recovery()).recovered)).toEqual([['user'], undefined])
  })

  test('has its transcripts', async () => {
    const { app, recovered } = await recovery()
    expect(app.read(`.quickstarted/runs/${recovered.run.id}.transcripts.jsonl`)).toContain('answer 1')
  })

  test('leaves no checksums behind', async () => {
    const { app } = await recovery()
    expect(readdirSync(app.path('.quickstarted/journal'))).toEqual([])
  })
})

test('no prompt is kept in memory once its call is over', async () => {
  const { evidence } = succeeded(await projectOf('runs/huge-prompts.js', (await vendor()).env).run())
  expect(kindsIn(evidence)).toEqual(Array(40).fill(['system']))
})
