import { VENDOR } from './vendor.mjs'
import { CLI, measure, project, suite, VITEST } from './workspace.mjs'

const conversations = (tests, turns) =>
  project({ 'a.test.js': suite('conversations.js'), 'size.json': JSON.stringify({ tests, turns, vendor: VENDOR }) })

const ours = (cwd, env) => ({ cwd, args: [VITEST, 'run', '--reporter=quickstarted'], prints: 'model calls', env })

function profiling(tests, turns) {
  const cwd = conversations(tests, turns)
  return {
    'plain Vitest': { cwd, args: [VITEST, 'run'], prints: 'passed' },
    quickstarted: ours(cwd),
    'with transcripts': ours(cwd, { QUICKSTARTED_TRANSCRIPTS: '1' }),
  }
}

async function commands() {
  const cwd = conversations(1000, 10)
  await measure(ours(cwd, { QUICKSTARTED_TRANSCRIPTS: '1' }))
  const command = (prints, ...args) => ({ cwd, args: [CLI, ...args], prints })
  return {
    show: command('model calls', 'show'),
    'show with transcripts': command('Can I return', 'show', 'case 0', '--transcripts'),
    'report with transcripts': command('Wrote', 'report', '--transcripts'),
    explain: command('system prompt', 'explain'),
    'report otlp': command('Wrote', 'report', '--format=otlp', '--output=out/traces.json'),
  }
}

export const EXPLAIN_SCENARIOS = {
  'explain: 300 conversations of 10 turns': () => profiling(300, 10),
  'explain: 4 conversations that grow to 200 kB': () => profiling(4, 240),
  'explain: commands on 10,000 profiled calls': commands,
}
