import { describe, expect, test } from 'vitest'
import { config, projectOf, shared, succeeded, suite } from '../support/project.js'
import { vendor } from '../support/vendor.js'

const times = (text, part) => text.split(part).length - 1

async function withConfig(source, env = {}) {
  const server = await vendor(() => ({ tokens: { input: 1000, output: 100, cache_read: 0, cache_write: 0 } }))
  const files = { 'vitest.config.js': source, 'own.js': suite('reporters/own-reporter.js') }
  return projectOf('reporters/three-tests.js', { ...server.env, ...env }, files)
}

const withReporters = (reporters) => withConfig(config({ reporters }))

describe.for(['without', 'with'])('%s the plugin, run', (PLUGIN) => {
  const run = shared(async () => {
    const app = await withConfig(suite('reporters/every-kind.config.js'), { PLUGIN })
    return { ...succeeded(await app.cli('run')), app }
  })

  test.for([
    ['the config’s built-in reporter', 'Test Files'],
    ['the config’s reporter by path', 'by path'],
    ['the config’s inline reporter', 'inline'],
    ['our reporter', 'quickstarted: 3 model calls'],
  ])('lets %s print once', async ([, text]) => {
    expect(times((await run()).stdout, text)).toBe(1)
  })

  test('shows the tokens beside each test', async () => {
    expect((await run()).stdout).toMatch(/> asks .*1,100 tokens/)
  })

  test('keeps a reporter that writes a file', async () => {
    expect((await run()).app.read('junit.xml')).toContain('name="asks"')
  })
})

test('a --reporter flag given to run replaces the config’s, as in Vitest', async () => {
  const app = await withReporters([['./own.js', { word: 'by path' }]])
  const { stdout } = succeeded(await app.cli('run', '--reporter=verbose'))
  expect(['Test Files', 'by path', 'quickstarted: 3'].map((part) => times(stdout, part))).toEqual([1, 0, 1])
})

test.for([
  ['default', 'quickstarted'],
  ['quickstarted', 'dot'],
  ['quickstarted', 'quickstarted'],
])('with the reporters %s and %s each summary prints once', async (reporters) => {
  const { stdout } = succeeded(await (await withReporters(reporters)).vitest())
  expect([times(stdout, 'Test Files'), times(stdout, 'quickstarted: 3')]).toEqual([1, 1])
})

test('a reporter may be a module, which has no constructor', async () => {
  const app = await withConfig(suite('reporters/module-as-reporter.config.js'))
  app.write({ 'hooks.js': suite('reporters/hooks.js') })
  const { stdout } = succeeded(await app.vitest())
  expect([times(stdout, 'from a module'), times(stdout, 'quickstarted: 3')]).toEqual([1, 1])
})

describe('each test’s usage shows', () => {
  const finishedProject = shared(async () => {
    const app = await withReporters([
      'quickstarted',
      ['json', { outputFile: 'out.json' }],
      ['junit', { outputFile: 'junit.xml' }],
    ])
    succeeded(await app.vitest())
    return app
  })

  test('in Vitest’s JSON report', async () => {
    const [{ assertionResults }] = JSON.parse((await finishedProject()).read('out.json')).testResults
    expect(assertionResults.map(({ meta }) => meta.quickstarted_usage)).toMatchObject([
      { calls: 1, tokens: { input: 1000 }, estimated_cost_usd: 0.00225, cost_status: 'complete', failed_executions: 0 },
      undefined,
      { calls: 2, executions: 2, failed_executions: 1 },
    ])
  })

  test('in Vitest’s JUnit report', async () => {
    expect((await finishedProject()).read('junit.xml')).toContain(
      'value="2 model calls, 2,200 tokens, $0.0045; 1 of 2 executions failed"',
    )
  })
})
