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

  test.for(['before the command', 'with export', 'with env', 'by replacing its process'])(
    'when it does so %s',
    async (name) => {
      expect(named((await run()).evidence, name).totals).toMatchObject({ calls: 2, cost_status: 'complete' })
    },
  )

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

  test.for(['as an argument', 'in NODE_OPTIONS', 'in a script'])('with the flag %s', async (name) => {
    expect(unmetered((await run()).evidence)[name]).toBe('node')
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

/** Runs a suite with stand-ins that do nothing, under the names of real programs. */
async function withPrograms(folder, files = {}) {
  const programs = ['python3', 'docker', 'claude', 'aider', 'curl', 'ruby'].map((name) => [
    `bin/${name}`,
    '#!/bin/sh\n',
  ])
  const standIns = { ...Object.fromEntries(programs), tool: '#!/usr/bin/env python3\n' }
  const { app } = await childProject(folder, { ...standIns, ...files })
  for (const name of Object.keys(standIns)) chmodSync(app.path(name), 0o755)
  return succeeded(await app.run(PATIENT, { PATH: `${app.path('bin')}:${process.env.PATH}` }))
}

describe('of programs that are not metered', () => {
  const MAY_CALL = {
    'an interpreter': 'python3',
    'an interpreter behind a shell': 'ruby',
    'a script, by its first line': 'tool',
    'an interpreter with a URL': 'python3',
    'a container': 'docker',
    'an agent': 'claude',
    'a grandchild': 'python3',
    'curl with the key': 'curl',
    'Node with no environment': 'node',
    'a vendor that env() cannot cover': 'python3',
  }
  const run = shared(() => withPrograms('other-programs'))

  test.for(Object.entries(MAY_CALL))('%s makes its test’s cost partial', async ([name, program]) => {
    const { evidence } = await run()
    expect([unmetered(evidence)[name], named(evidence, name).totals.cost_status]).toEqual([program, 'partial'])
  })

  test('the others raise no doubt', async () => {
    const { evidence } = await run()
    expect(evidence.run.tests_run).toBe(14)
    expect(evidence.tests.map(({ name }) => name).filter((name) => !(name in MAY_CALL))).toEqual([])
  })
})

describe('an unmetered command that two tests start', () => {
  const run = shared(() => withPrograms('one-agent-twice'))

  test('gets one warning, which names it and both remedies', async () => {
    expect((await run()).evidence.warnings).toEqual([
      { code: expect.any(String), message: expect.stringMatching(/aider.*usage\.env\(\).*ignoreProcesses/s) },
    ])
  })

  test('makes the cost partial, and is no model without a price', async () => {
    const { evidence } = await run()
    expect([evidence.totals.cost_status, evidence.models_without_pricing]).toEqual(['partial', []])
  })
})

test('ignored commands are neither metered nor flagged', async () => {
  const ignoreProcesses = ['python3 lint.py', 'claude', 'agent.js']
  const { evidence } = await withPrograms('ignored-commands', { 'vitest.config.js': config({}, { ignoreProcesses }) })
  expect([unmetered(evidence), allRecords(evidence).length]).toEqual([{ 'not ignored': 'python3' }, 1])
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
