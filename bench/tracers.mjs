import { VENDOR } from './vendor.mjs'
import { modelCalls, ON_FLOOR, project, suite, TURNS_IN_ALL, VITEST } from './workspace.mjs'

// Calls through the real `openai` client, beside two tracers that keep their spans in memory.

const TRACERS = {
  Traceloop: '@traceloop/instrumentation-openai',
  OpenInference: '@arizeai/openinference-instrumentation-openai',
}

/** The prompt has `messages` of about 500 bytes, and ends in a question of its own. */
function clientCalls({ callsPerTurn, messages = 2, stream = false, slow = false }) {
  const baseURL = `${VENDOR}${slow ? '/slow' : ''}${stream ? '/events' : ''}/v1`
  const SCENARIO = JSON.stringify({ baseURL, callsPerTurn, messages, stream })
  const files = { 'a.test.js': suite('client-calls.js'), 'timing.js': suite('timing.js') }
  const withTracer = {
    ...files,
    'tracer.js': suite('tracer.js'),
    'vitest.config.js': `export default ${JSON.stringify({ test: { setupFiles: 'tracer.js' } })}`,
  }
  const calls = callsPerTurn * TURNS_IN_ALL
  const common = { args: [VITEST, 'run'], env: { SCENARIO }, takesTurns: true }
  const traced = Object.entries(TRACERS).map(([label, TRACER]) => [
    label,
    { ...common, cwd: project(withTracer), env: { SCENARIO, TRACER }, prints: `${calls} spans` },
  ])
  return {
    'no capture': { ...common, cwd: project(files), prints: 'passed' },
    floor: { ...common, cwd: project(files), args: ON_FLOOR, prints: 'passed' },
    quickstarted: {
      ...common,
      cwd: project(files),
      args: [VITEST, 'run', '--reporter=quickstarted'],
      prints: modelCalls(calls),
    },
    ...Object.fromEntries(traced),
  }
}

const SLOW = { callsPerTurn: 2, slow: true }

export const TRACER_SCENARIOS = {
  'client: a short call': () => clientCalls({ callsPerTurn: 70 }),
  'ten times the calls: a short call': () => clientCalls({ callsPerTurn: 700 }),
  'client: a stream of 200 events': () => clientCalls({ callsPerTurn: 15, stream: true }),
  'client: a 200 kB prompt': () => clientCalls({ callsPerTurn: 10, messages: 400 }),
  'slow vendor: a short call': () => clientCalls(SLOW),
  'slow vendor: a stream of 200 events': () => clientCalls({ ...SLOW, stream: true }),
  'slow vendor: a 200 kB prompt': () => clientCalls({ ...SLOW, messages: 400 }),
}
