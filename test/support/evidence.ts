import { buildEvidence } from '../../src/evidence/build.js'

// Made-up facts, for tests of what is derived from them.

export const RATES = { source: 'pricing.toml', rates: { m: { input: 1, output: 10 } } }

export const call = (input, output = 0, more = {}) => ({
  model: 'm',
  requested_model: null,
  tokens: { input, output, cache_write: null, cache_read: null },
  origin: 'live',
  ...more,
})

export const execution = (records, more = {}) => ({
  name: 'execution',
  side: null,
  repetition: 1,
  attempt: 1,
  classification: 'passed',
  exhausted_budget: null,
  duration_ms: 1,
  records,
  children: [],
  ...more,
})

export const rawTest = (name, executions, more = {}) => ({
  id: `a.test.ts > ${name}`,
  name,
  file: 'a.test.ts',
  project: '',
  outcome: 'passed',
  executions,
  ...more,
})

export const rawRun = (tests, run = {}) => ({
  run: {
    id: 'run',
    started_at: '2027-01-01T00:00:00.000Z',
    finished_at: '2027-01-01T00:00:01.000Z',
    status: 'finished',
    stop_reason: null,
    filtered: false,
    filtered_by: [],
    shard: null,
    merged_from: [],
    mode: 'live',
    agent: null,
    tests_run: tests.length,
    fetch_cache_hits: 0,
    ...run,
  },
  warnings: [],
  tests,
  outside_tests: [],
})

export const saved = (tests, run = {}, rates = RATES) => JSON.stringify(buildEvidence(rawRun(tests, run), rates))
