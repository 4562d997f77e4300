import { chmodSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, inject, test } from 'vitest'
import {
  allRecords,
  config,
  named,
  project,
  shared,
  succeeded,
  suiteFolder,
  summed,
  until,
} from '../support/project.js'
import { OLD_NODE } from '../support/tools.js'
import { vendor } from '../support/vendor.js'

const PATIENT = ['--testTimeout=60000']

async function childProject(folder, files = {}, env = {}) {
  const server = await vendor()
  const sources = { ...suiteFolder('children'), ...suiteFolder(`child-behaviour/${folder}`) }
  return { server, app: project({ ...sources, ...files }, { ...server.env, ...env }) }
}

const unmetered = (evidence) =>
  Object.fromEntries(
    evidence.tests.map(({ name, executions }) => [
      name,
      executions[0].records
        .filter(({ usage_gap }) => usage_gap === 'unmetered')
        .map(({ process }) => process)
        .join(),
    ]),
  )

describe('the output, code and signal are the same with us as without us', () => {
  const ENDS = {
    'shows its process': 0,
    'has NODE_OPTIONS of its own': 0,
    'has empty NODE_OPTIONS': 0,
    'starts a thread with flags of its own': 0,
    'takes NODE_OPTIONS from a file': 0,
    'passes its flags to a thread': 0,
    'sets NODE_OPTIONS in a command': 0,
    'empties NODE_OPTIONS in a command': 0,
    'prints and exports NODE_OPTIONS in a command': 0,
    'throws on deprecations': 0,
    'has frozen intrinsics': 0,
    fails: 7,
    'kills itself': 'SIGTERM',
    'opens and closes a server': 0,
    'crashes in a module': 1,
    'crashes in a server': 1,
    'lists its modules': 0,
    'starts a missing program': 0,
  }

  const runs = shared(async () => {
    const { app } = await childProject('same-results', { 'own.env': 'NODE_OPTIONS="--require ./own.cjs"' })
    succeeded(await app.vitest(PATIENT, { OUT: 'without' }))
    const { evidence } = succeeded(await app.run(PATIENT, { OUT: 'with' }))
    return { evidence, plain: JSON.parse(app.read('without')), watched: JSON.parse(app.read('with')) }
  })

  test.for(Object.entries(ENDS))('for a child that %s', async ([name, end]) => {
    const { plain, watched } = await runs()
    expect(plain[name].status ?? plain[name].signal, plain[name].stderr).toBe(end)
    expect(watched[name]).toEqual(plain[name])
  })

  test('and none of these children leaves a record', async () => {
    const { evidence, watched } = await runs()
    expect([Object.keys(watched), evidence.tests]).toEqual([Object.keys(ENDS), []])
  })
})

describe('a command that sets NODE_OPTIONS is metered', () => {
  const run = shared(async () => {
    const { app, server } = await childProject('own-node-options')
    return { server, ...succeeded(await app.run(PATIENT)) }
  })

  test.for([
    'before the command',
    'from a variable of a longer name',
    'with export',
    'with env',
    'by replacing its process',
  ])('when it does so %s', async (name) => {
    expect(named((await run()).evidence, name).totals).toMatchObject({ calls: 2, cost_status: 'complete' })
  })

  test('as billed', async () => {
    const { server, evidence } = await run()
    expect(summed([evidence.totals])).toEqual(summed(server.bill))
  })
})

describe('a child under the permission model runs, and counts as unmetered', () => {
  const run = shared(async () => {
    const { app } = await childProject('permission-model')
    return succeeded(await app.run(PATIENT))
  })

  test.for([
    ['as an argument', 'node'],
    ['in NODE_OPTIONS', 'node'],
    ['in a script that clears NODE_OPTIONS', 'restricted.sh'],
  ])('with the flag %s', async ([name, program]) => {
    expect(unmetered((await run()).evidence)[name]).toBe(program)
  })
})

test.skipIf(!OLD_NODE)('a child on an old Node runs, and counts as unmetered', async () => {
  const { app } = await childProject('old-node')
  const { evidence } = succeeded(await app.run(PATIENT, { OLD_NODE }))
  expect([unmetered(evidence), evidence.totals.cost_status]).toEqual([{ a: 'old.cjs' }, 'partial'])
})

describe('a child that outlives the run', () => {
  const late = shared(async () => {
    const { app, server } = await childProject('outlives-the-run')
    succeeded(await app.run())
    app.write({ go: '' })
    await until(() => existsSync(app.path('late.json')) && app.read('late.json'))
    return { server, ...JSON.parse(app.read('late.json')) }
  })

  test('can still fetch and start children', async () => {
    expect(await late()).toMatchObject({ page: 404, child: '7' })
  })

  test('is refused its model calls', async () => {
    const { call, server } = await late()
    expect([call, server.bill]).toEqual([expect.stringMatching(/^Error: 402 quickstarted: the run is over/), []])
  })
})

const OUTER_TESTS = { include: ['a.test.js'] }

function nested(flags) {
  const files = { 'vitest.config.js': config(OUTER_TESTS), 'inner/vitest.config.js': config({}) }
  const vitest = join(inject('installed'), 'node_modules/vitest/vitest.mjs')
  return childProject('nested-vitest', files, { NESTED_VITEST: vitest, NESTED_FLAGS: flags })
}

describe.for(['--reporter=quickstarted', '--reporter=quickstarted --pool=threads', ''])(
  'a nested Vitest with "%s"',
  (flags) => {
    const run = shared(async () => {
      const { app, server } = await nested(flags)
      return { app, server, ...succeeded(await app.run(PATIENT)) }
    })

    test('has each call counted once in the outer run', async () => {
      const { server, evidence } = await run()
      expect(evidence.totals).toMatchObject({ calls: 3, cost_status: 'complete' })
      expect(summed([evidence.totals])).toEqual(summed(server.bill))
    })

    test('has evidence of its own only with the reporter', async () => {
      const { app } = await run()
      expect(app.evidence('inner/.quickstarted/evidence.json')?.totals.calls).toBe(flags ? 3 : undefined)
    })
  },
)

test('a nested run makes no live call while the outer one replays', async () => {
  const { app, server } = await nested('--reporter=quickstarted')
  app.write({ 'vitest.config.js': config(OUTER_TESTS, { mode: 'replay' }) })
  expect([(await app.run(PATIENT)).code, server.requests]).toEqual([1, []])
})

/** Runs a suite with scripts that do nothing, under the names of real programs. */
async function withPrograms(folder, files = {}, env = {}) {
  const programs = ['python3', 'docker', 'claude', 'aider', 'curl', 'ruby'].map((name) => [
    `bin/${name}`,
    '#!/bin/sh\n',
  ])
  const scripts = {
    ...Object.fromEntries(programs),
    tool: '#!/usr/bin/env python3\n',
    'bin/node-tool': '#!/usr/bin/env node\n',
    'bin/node-launcher': "#!/usr/bin/env node\nimport('node:child_process').then((it) => it.spawnSync('python3'))",
    'shim/node': `#!/bin/sh\nexec ${process.execPath} "$@"\n`,
    'fake/node': '#!/bin/sh\n',
    'wrapper.sh': '#!/bin/sh\nexec node agent.js\n',
  }
  const { app } = await childProject(folder, { ...scripts, ...files })
  for (const name of Object.keys(scripts)) chmodSync(app.path(name), 0o755)
  return succeeded(await app.run(PATIENT, { PATH: `${app.path('bin')}:${process.env.PATH}`, ...env }))
}

describe('of programs that are not metered', () => {
  const MAY_CALL = {
    'an interpreter': 'python3',
    'an interpreter behind a shell': 'ruby',
    'a script': 'tool',
    'a container': 'docker',
    'an agent': 'claude',
    'a grandchild': 'python3',
    'a child of a Node script': 'python3',
    'a wrapper': 'flock',
    'a script that ends as Node': 'wrapper.sh',
    'a script that calls itself in 60 branches': 'branches.sh',
    'Node with no environment': 'env',
    'a computed command': 'sh',
    'a program that is only called node': 'agent.js',
    'a program that does not use usage.env()': 'python3',
  }
  const run = shared(() => withPrograms('other-programs'))

  test.for(Object.entries(MAY_CALL))('%s makes its test’s cost partial', async ([name, program]) => {
    const { evidence } = await run()
    expect([unmetered(evidence)[name], named(evidence, name).totals.cost_status]).toEqual([program, 'partial'])
  })

  test('the others are not in the evidence', async () => {
    const { evidence } = await run()
    expect([evidence.run.tests_run, evidence.outside_tests]).toEqual([Object.keys(MAY_CALL).length + 7, []])
    expect(evidence.tests.map(({ name }) => name).filter((name) => !(name in MAY_CALL))).toEqual([])
  })

  test('the line in the one warning clears it, and Node behind a wrapper still counts', async () => {
    const { warnings } = (await run()).evidence
    expect(warnings.map(({ code }) => code)).toEqual(['unmetered_process'])
    const ignoreProcesses = JSON.parse(/^ignoreProcesses: (.*)/m.exec(warnings[0].message)[1])
    const { evidence } = await withPrograms('other-programs', { 'vitest.config.js': config({}, { ignoreProcesses }) })
    expect([evidence.warnings, evidence.totals.calls, evidence.totals.cost_status]).toEqual([[], 2, 'complete'])
  })
})

describe('an unmetered command that two tests start', () => {
  const withKey = shared(() => withPrograms('one-agent-twice', {}, { NO_CALL: '1', OPENAI_API_KEY: 'dummy' }))
  const withCall = shared(() => withPrograms('one-agent-twice'))
  const summaryOf = ({ stdout }) => stdout.slice(stdout.indexOf('quickstarted:')).trim()

  test.for([
    ['a key', withKey],
    ['a call', withCall],
  ])('in a run with %s gets one warning, which names it and the remedies', async ([, run]) => {
    expect(summaryOf(await run())).toMatch(/usage\.env\(\) or proxy: true.*ignoreProcesses: \["aider"\]/s)
    expect((await run()).evidence.warnings).toHaveLength(1)
  })

  test('makes the cost partial, and is no model without a price', async () => {
    const { evidence } = await withCall()
    expect([evidence.totals.cost_status, evidence.models_without_pricing]).toEqual(['partial', []])
  })

  test('gets just one line in a run with no call and no key', async () => {
    const run = await withPrograms('one-agent-twice', {}, { NO_CALL: '1' })
    expect(summaryOf(run).split(/\n\s*/)).toEqual([
      'quickstarted: no model call was captured; 2 programs were not watched',
      'evidence: .quickstarted/evidence.json',
    ])
    expect(run.evidence.totals.cost_status).toBe('partial')
  })
})

test('ignored commands are neither metered nor flagged', async () => {
  const ignoreProcesses = ['python3 lint.py', 'claude', 'agent.js', 'node-launcher']
  const { evidence } = await withPrograms('ignored-commands', { 'vitest.config.js': config({}, { ignoreProcesses }) })
  expect([unmetered(evidence), allRecords(evidence).length]).toEqual([{ 'not ignored': 'python3' }, 1])
})

test.for([{}, { proxy: true }, { mode: 'replay' }])(
  'a spawn disturbs no mock and needs no working folder, with %j',
  async (options) => {
    const { app } = await childProject('undisturbed', { 'vitest.config.js': config({}, options) })
    succeeded(await app.run(PATIENT))
  },
)

describe('a wrapper that gives NODE_OPTIONS a default', () => {
  async function warningsOf(name) {
    const { app } = await childProject('default-node-options')
    const { code, evidence } = await app.run([...PATIENT, '-t', name])
    return { code, messages: evidence.warnings.filter(({ code }) => code === 'node_options') }
  }

  test('is named, with the remedy, when its test fails', async () => {
    const message = expect.stringContaining("set NODE_OPTIONS in the wrapper's environment")
    expect(await warningsOf('needs the default')).toMatchObject({ code: 1, messages: [{ message }] })
  })

  test('is not named for a test that passes, or that follows the remedy', async () => {
    expect(await warningsOf('passes')).toEqual({ code: 0, messages: [] })
  })
})

test('a child that calls nothing leaves no row in diff', async () => {
  const { app } = await childProject('idle-child')
  const { evidence } = succeeded(await app.run(PATIENT))
  expect(evidence.tests.map(({ name, executions }) => [name, executions.map(({ side }) => side)])).toEqual([
    ['sides', ['a', 'b']],
  ])
  const { stdout } = await app.cli('diff', '.quickstarted/evidence.json', '.quickstarted/evidence.json', '--json')
  expect(stdout).toContain('sides')
  expect(stdout).not.toMatch(/shared hooks|outside tests|idle/)
})

test.for(['replay', 'plan', 'live'])(
  'in %s, model keys are as they should be, and cloud credentials are left alone',
  async (mode) => {
    const { app } = await childProject('keys', {}, { OPENAI_API_KEY: 'real', AWS_SECRET_ACCESS_KEY: 'real' })
    succeeded(await (mode === 'plan' ? app.cli('plan') : app.cli('run', '--mode', mode)))
    const key = mode === 'live' ? 'real' : 'quickstarted-placeholder-key'
    expect(app.read('seen')).toBe(`${key},,real, ${key},${key},real,`)
  },
)
