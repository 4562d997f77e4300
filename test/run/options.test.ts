import { expect, test } from 'vitest'
import { config, projectOf, succeeded } from '../support/project.js'
import { runSuite } from '../support/run-suite.js'
import { vendor } from '../support/vendor.js'

const plugin = (options) => ({ 'vitest.config.js': config({}, options) })

test.for([
  [
    'a missing rate',
    { 'pricing.toml': '[models]\n"gpt-5" = { input = 1 }' },
    {},
    /pricing.toml: models.gpt-5.output is missing/,
  ],
  ['a missing price file', {}, { QUICKSTARTED_PRICES: 'absent.toml' }, /absent.toml: no such file/],
  ['a misspelt option', plugin({ budget: {} }), {}, /plugin options.*"budget".*nearest valid one is "budgets"/],
  ['a misspelt budget', plugin({ budgets: { maxTurns: 3 } }), {}, /nearest valid one is "max_turns"/],
  ['a URL as a host', plugin({ mockHosts: ['http://localhost'] }), {}, /mockHosts.0 must be a host/],
  [
    'a misspelt mode',
    {},
    { QUICKSTARTED_MODE: 'replya' },
    /QUICKSTARTED_MODE: mode must be one of "live", "record", "replay"/,
  ],
  ['a decimal comma', {}, { QUICKSTARTED_MAX_RUN_USD: '1,50' }, /QUICKSTARTED_MAX_RUN_USD.*got "1,50"/],
  ['a misspelt variable', {}, { QUICKSTARTED_MAX_RUN_TOKEN: '5' }, /nearest valid one is QUICKSTARTED_MAX_RUN_TOKENS/],
])('%s stops the run before any test', async ([, files, env, message]) => {
  const { code, output, server } = await runSuite('general/call-on-import.js', { files, env })
  expect([code, server.requests, output]).toEqual([1, [], expect.stringMatching(message)])
})

test('a flag beats the environment, which beats the config', async () => {
  const files = {
    ...plugin({ agent: 'config', repeat: 2, prices: 'book.json' }),
    'book.json': '{ "flag": { "input": 1e6, "output": 0 } }',
  }
  const env = { QUICKSTARTED_AGENT: 'environment', QUICKSTARTED_REPEAT: '3' }
  const app = projectOf('options/record-without-model.js', env, files)
  succeeded(await app.cli('run', '--agent', 'claude:flag'))
  expect(app.evidence()).toMatchObject({
    run: { agent: 'claude:flag' },
    pricing: { source: 'book.json' },
    totals: { estimated_cost_usd: 3 },
  })
})

test.for([
  [{ mode: 'replay' }, "quickstarted({ mode: 'replay' })"],
  [{ budgets: { max_turns: 0 } }, 'quickstarted({ budgets: { max_turns: 0 } })'],
  [{ agent: 'a', runBudget: { max_usd: 1 } }, 'quickstarted({ runBudget: { max_usd: 1 } })'],
])('a guard on the reporter, which a flag could drop, is refused: %j', async ([options, line]) => {
  const server = await vendor()
  const files = { 'vitest.config.js': config({ reporters: [['quickstarted', options]] }) }
  const { code, output } = await projectOf('general/one-call.js', server.env, files).vitest()
  expect([code, server.requests, output]).toEqual([1, [], expect.stringContaining(`plugins: [${line}]`)])
})

test.for([
  ['another reporter’s flag', (app) => app.vitest(['--reporter=verbose']), 'max_turns = 0'],
  ['our reporter’s flag', (app) => app.run(), 'max_turns = 0'],
  ['the run command', (app) => app.cli('run'), 'max_turns = 0'],
  ['the plan command', (app) => app.cli('plan'), 'ceiling: 0 model calls', 'stdout'],
])('the plugin’s guards hold under %s', async ([, start, message, stream = 'output']) => {
  const server = await vendor()
  const run = await start(projectOf('general/one-call.js', server.env, plugin({ budgets: { max_turns: 0 } })))
  expect(run[stream]).toContain(message)
  expect(server.requests).toEqual([])
})

const setUpWith = (line) => ({ 'vitest.config.js': config({ setupFiles: 'setup.js' }), 'setup.js': line })

test.for([
  [
    'test.env',
    { 'vitest.config.js': config({ env: { QUICKSTARTED_MODE: 'replay' } }) },
    [],
    'QUICKSTARTED_MODE was set after',
  ],
  [
    'a setup file',
    setUpWith('process.env.QUICKSTARTED_MAX_RUN_USD = "5"'),
    [],
    'QUICKSTARTED_MAX_RUN_USD was set after',
  ],
  [
    'test.env, as a cap of 0',
    { 'vitest.config.js': config({ env: { QUICKSTARTED_MAX_RUN_TOKENS: '0' } }) },
    [],
    'QUICKSTARTED_MAX_RUN_TOKENS was set after',
  ],
  ['the --mode of Vitest', {}, ['--mode', 'replay'], 'Use quickstarted run --mode replay'],
])('a guard that is given through %s refuses live calls', async ([, files, args, message]) => {
  const { code, output, server } = await runSuite('general/one-call.js', { files, args })
  expect([code, server.requests, output]).toEqual([1, [], expect.stringContaining(message)])
})

test('the --mode of Vitest is the user’s own once ours is given', async () => {
  const env = { QUICKSTARTED_MODE: 'live' }
  expect(
    succeeded(await runSuite('general/one-call.js', { args: ['--mode', 'replay'], env })).server.bill,
  ).toHaveLength(1)
})

test('a late variable is harmless if the plugin has its value, or a flag overrides it', async () => {
  const env = { QUICKSTARTED_MAX_RUN_USD: '5.00', QUICKSTARTED_MODE: 'replay' }
  const server = await vendor()
  const files = { 'vitest.config.js': config({ env }, { runBudget: { max_usd: 5 } }) }
  succeeded(await projectOf('general/one-call.js', server.env, files).cli('run', '--mode', 'record'))
  expect(server.bill).toHaveLength(1)
})
