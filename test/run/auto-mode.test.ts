import { mkdirSync, renameSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { config, launch, project, projectOf, shared, succeeded, suite, until } from '../support/project.js'
import { AUTO, filesIn, RECORD, REPLAY, recorded } from '../support/recordings.js'
import { runSuite } from '../support/run-suite.js'
import { vendor } from '../support/vendor.js'

const TOKENS = { input: 7920, output: 10, cache_write: 0, cache_read: 0 }
const prompts = (server) => server.bill.map(({ body }) => body.messages[0].content)

describe('after one of three prompts is edited, auto', () => {
  const run = shared(async () => {
    const server = await vendor(() => ({ tokens: TOKENS }))
    const app = projectOf('auto-mode/three-prompts.js', server.env)
    succeeded(await app.run([], { ...AUTO, PROMPT: 'two' }))
    const edited = succeeded(await app.run([], { ...AUTO, PROMPT: 'edited' }))
    return { server, app, edited, replayed: await app.run([], { ...REPLAY, PROMPT: 'edited' }) }
  })

  test('pays only for that one', async () => {
    const { server, edited } = await run()
    expect(prompts(server)).toEqual(['one', 'two', 'three', 'edited'])
    expect(edited.evidence.totals).toMatchObject({ calls: 1, not_billed: { calls: 2 } })
  })

  test('says what it paid and saved', async () => {
    expect((await run()).edited.stdout).toContain('2 calls replayed, 1 newly billed ($0.0100), saved $0.0200')
  })

  test('drops what is no longer asked', async () => {
    const text = recorded((await run()).app)
    expect(text).toContain('"edited"')
    expect(text).not.toContain('"two"')
  })

  test('leaves a recording that replays', async () => {
    succeeded((await run()).replayed)
  })
})

test('auto with nothing new changes no file', async () => {
  const { app, server } = succeeded(await runSuite('auto-mode/hook-and-rejection.js', { env: AUTO }))
  const before = filesIn(app)
  succeeded(await app.run([], AUTO))
  expect([filesIn(app), server.bill.length]).toEqual([before, 2])
})

test('auto asks again after an outage, and keeps what was paid for before it', async () => {
  let down = true
  const server = await vendor(({ body }) => (down && body.messages[0].content === 'second' ? { status: 503 } : {}))
  const app = projectOf('general/two-calls.js', server.env)
  expect((await app.run([], AUTO)).code).toBe(1)
  down = false
  succeeded(await app.run([], AUTO))
  expect(prompts(server)).toEqual(['first', 'second'])
})

test('in auto a retry gets a new answer, and that one is kept', async () => {
  const { app } = succeeded(await runSuite('auto-mode/wants-second-answer.js', { env: AUTO }))
  expect(succeeded(await app.run([], REPLAY)).evidence.tests[0].executions).toHaveLength(1)
})

describe.for(['repetitions', 'cases'])('a killed experiment of 100 executions over %s', (SHAPE) => {
  const run = shared(async () => {
    const server = await vendor()
    const app = projectOf('auto-mode/killed-experiment.js', { ...server.env, SHAPE })
    const names = () => Object.keys(filesIn(app)).join()
    expect((await app.run([], { ...AUTO, DIE: '1' })).code).toBe(1)
    expect(server.bill).toHaveLength(61)
    const afterKill = names()
    succeeded(await app.run([], AUTO))
    return { server, afterKill, afterResuming: names(), replayed: await app.run([], REPLAY) }
  })

  test('resumes, and none that had finished is billed twice', async () => {
    const { server } = await run()
    expect([server.bill.length, new Set(prompts(server)).size]).toEqual([101, 100])
  })

  test('leaves no parts behind once it has resumed', async () => {
    const { afterKill, afterResuming } = await run()
    // Cases have a file each, and the kill comes between two of them.
    if (SHAPE === 'repetitions') expect(afterKill).toContain('.parts')
    expect(afterResuming).not.toContain('.parts')
  })

  test('then replays whole', async () => {
    expect(succeeded((await run()).replayed).evidence.totals.not_billed.calls).toBe(100)
  })
})

test('watch mode bills only an edit, and keeps a running total', async () => {
  const server = await vendor(() => ({ tokens: TOKENS }))
  const app = projectOf('auto-mode/edited-test.js', server.env, { 'word.json': '"first"' })
  const watcher = app.start(['watch', '--reporter=quickstarted'], AUTO)
  await until(() => watcher.output.includes('since watching began'))
  app.write({ 'word.json': '"second"' })
  await until(() => watcher.output.split('since watching began').length > 2)
  expect(watcher.output).toContain('since watching began: 1 call replayed, 3 newly billed ($0.0300), saved $0.0100')
})

test('misses in several files give one command, which pays for just those', async () => {
  const server = await vendor()
  const files = {
    "it's $(a).test.js": suite('auto-mode/edited-test.js'),
    'b.test.js': suite('auto-mode/edited-hook.js'),
    'other.test.js': suite('general/one-call.js'),
    'word.json': '"old"',
  }
  const app = project(files, server.env)
  const selection = ['--repeat', '2', "it's $(a)", 'b.test']
  succeeded(await app.cli('run', '--mode', 'record', ...selection))
  app.write({ 'word.json': '"new"' })
  const paid = server.bill.length
  const { output } = await app.cli('run', '--mode', 'replay', ...selection)
  const commands = output.match(/\S*quickstarted run .*/g)
  expect(commands).toHaveLength(1)
  succeeded(await launch('sh', ['-c', commands[0]], app.root, server.env).done)
  expect(prompts(server).slice(paid).sort()).toEqual(['a new', 'a new', 'b new'])
  succeeded(await app.cli('run', '--mode', 'replay', ...selection))
})

describe('a miss that an experiment’s pass rate would allow for', () => {
  const run = shared(async () => {
    const app = projectOf('auto-mode/edited-repetition.js', (await vendor()).env)
    succeeded(await app.run(['--outputFile.quickstarted=before.json'], RECORD))
    return { app, replayed: await app.run([], { ...REPLAY, PROMPT: 'edited' }) }
  })

  test('fails the run', async () => {
    expect((await run()).replayed.code).toBe(1)
  })

  test('fails diff', async () => {
    const { app } = await run()
    const { code, stdout } = await app.cli('diff', 'before.json', '.quickstarted/evidence.json', '--fail-on-regression')
    expect([code, stdout]).toEqual([1, expect.stringContaining('lacked a recording')])
  })
})

test.for([
  ['the workspace root', 'inside it', '.', 'packages/shop'],
  ['inside it', 'the workspace root', 'packages/shop', '.'],
])('a package that is recorded from %s replays from %s', async ([, , recordFrom, replayFrom]) => {
  const server = await vendor()
  const app = project({
    'vitest.config.js': config({ projects: ['packages/*'] }),
    'packages/shop/package.json': '{ "name": "@acme/shop", "type": "module" }',
    'packages/shop/vitest.config.js': config({}),
    'packages/shop/a.test.js': suite('auto-mode/asks-its-folder.js'),
  })
  const run = (folder, mode) =>
    launch(app.path('../node_modules/.bin/quickstarted'), ['run'], app.path(folder), { ...server.env, ...mode }).done
  succeeded(await run(recordFrom, RECORD))
  succeeded(await run(replayFrom, REPLAY))
})

test('two projects that run one file keep their own recordings', async () => {
  const projects = ['x', 'y'].map((name) => ({ test: { name, env: { PROMPT: name } } }))
  const files = { 'vitest.config.js': config({ projects }) }
  const { app, server } = succeeded(await runSuite('general/one-call.js', { files, env: RECORD }))
  succeeded(await app.run([], REPLAY))
  expect(prompts(server).sort()).toEqual(['x', 'y'])
})

test.for([RECORD, AUTO, REPLAY])(
  'hooks that send the same request keep their own answers under a filter, with %j',
  async (mode) => {
    const server = await vendor()
    const app = projectOf('replay/same-hooks.js', server.env)
    succeeded(await app.run([], RECORD))
    succeeded(await app.run(['-t', 'second'], mode))
    succeeded(await app.run([], REPLAY))
    expect(server.bill).toHaveLength(mode === RECORD ? 6 : 4)
  },
)

test('an answer that repeats a file’s URL gets this run’s, in a folder whose name needs encoding', async () => {
  const server = await vendor(({ body }) => ({ text: body.messages[0].content }))
  const app = projectOf('replay/own-url.js', server.env)
  succeeded(await app.run([], RECORD))
  const moved = `${app.root} é`
  renameSync(app.root, moved)
  mkdirSync(app.root)
  succeeded(await app.run(['--root', moved], REPLAY))
})
