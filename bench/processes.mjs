import { VENDOR } from './vendor.mjs'
import { modelCalls, project, suite, TURNS_IN_ALL, VITEST } from './workspace.mjs'

const plain = (files, env) => ({ cwd: project(files), args: [VITEST, 'run'], env, prints: 'passed', takesTurns: true })
const ours = (files, env, prints) => ({
  ...plain(files, env),
  args: [VITEST, 'run', '--reporter=quickstarted'],
  prints,
})

function starts(script, prints) {
  const files = { 'a.test.js': suite('children.js'), 'timing.js': suite('timing.js'), 'child.js': script }
  return { 'plain Vitest': plain(files, { VENDOR }), quickstarted: ours(files, { VENDOR }, prints) }
}

/** The client is not metered itself, as a program in another language is not. */
function gateway({ callsPerTurn, client = 'node:http', slow = false }) {
  const env = { SCENARIO: JSON.stringify({ upstream: slow ? `${VENDOR}/slow` : VENDOR, client, callsPerTurn }) }
  const helpers = ['timing.js', 'bare-proxy.js', 'gateway-client.js'].map((name) => [name, suite(name)])
  const files = { 'a.test.js': suite('gateway-calls.js'), ...Object.fromEntries(helpers) }
  const reporters = [['quickstarted', { ignoreProcesses: ['gateway-client.js'] }]]
  const configured = { ...files, 'vitest.config.js': `export default ${JSON.stringify({ test: { reporters } })}` }
  return {
    'a bare node:http proxy': plain(files, env),
    'the gateway': { ...plain(configured, env), prints: modelCalls(callsPerTurn * TURNS_IN_ALL) },
  }
}

export const PROCESS_SCENARIOS = {
  'children: one that calls no model': () => starts('', 'no model call'),
  'children: one that makes a call': () => starts(suite('one-call.js'), modelCalls(2 * TURNS_IN_ALL)),
  'gateway: 400 calls': () => gateway({ callsPerTurn: 10 }),
  'gateway: 4,000 calls': () => gateway({ callsPerTurn: 100 }),
  'gateway: 40,000 calls': () => gateway({ callsPerTurn: 1000 }),
  'gateway: 4,000 calls of the openai client': () => gateway({ callsPerTurn: 100, client: 'openai' }),
  'gateway: a slow vendor': () => gateway({ callsPerTurn: 2, slow: true }),
}
