import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { VENDOR } from './vendor.mjs'
import { project, VITEST } from './workspace.mjs'

const LATENCY_MS = 100
const EXECUTIONS = 600
const CONCURRENCY = 16

const ours = (source, prints) => ({
  cwd: project({
    'a.test.js': `import { ab } from 'quickstarted/test'\nimport { afterAll, beforeAll } from 'vitest'\n${source}`,
  }),
  args: [VITEST, 'run', '--reporter=quickstarted'],
  prints,
})
const casesOf = (count) => `Array.from({ length: ${count} }, (_, id) => ({ id }))`

async function slowVendor() {
  const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 }
  const answer = JSON.stringify({ model: 'gpt-5', choices: [{ message: { content: 'Yes.' } }], usage })
  const server = createServer((request, response) => {
    request.resume()
    setTimeout(() => response.setHeader('content-type', 'application/json').end(answer), LATENCY_MS)
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return `http://127.0.0.1:${server.address().port}/v1/chat/completions`
}

/** The first variant does no work, and only states the ideal time. */
async function concurrent() {
  const source = `let start
    beforeAll(() => { start = performance.now() })
    afterAll(() => console.log('timed=' + (performance.now() - start)))
    const body = JSON.stringify({ model: 'gpt-5', messages: [{ role: 'user', content: 'Can I return this?' }] })
    const ask = async () => (await fetch('${await slowVendor()}', { method: 'POST', body })).json()
    `
  const experiment = `ab('a', { sides: { a: 1, b: 2 }, cases: ${casesOf(EXECUTIONS / 6)}, repeat: 3, concurrency: ${CONCURRENCY} }, ask)`
  const loop = `let left = ${EXECUTIONS}
    const lane = async () => { while (left-- > 0) await ask() }
    test('a', { timeout: 0 }, () => Promise.all(Array.from({ length: ${CONCURRENCY} }, lane)))`
  const bare = project({ 'a.test.js': `import { afterAll, beforeAll, test } from 'vitest'\n${source}${loop}` })
  return {
    ideal: { cwd: project({}), args: ['-p', `'timed=${(EXECUTIONS * LATENCY_MS) / CONCURRENCY}'`] },
    'plain Vitest, a bare loop': { cwd: bare, args: [VITEST, 'run'], prints: 'passed' },
    quickstarted: ours(source + experiment, ` ${EXECUTIONS} model calls`),
  }
}

function scaling() {
  const sized = (cases) =>
    ours(
      `ab('a', { sides: { a: 0, b: 1, c: 2, d: 3, e: 4, f: 5 }, cases: ${casesOf(cases)}, repeat: 3, concurrency: ${CONCURRENCY} },
        (side, { input, usage }) => {
          usage.record({ model: 'gpt-5', input: 100 + side + (input.id % 97), output: 20, cache_read: 0 })
          usage.score('quality', Math.random())
        })`,
      ` ${(cases * 18).toLocaleString('en')} model calls`,
    )
  return { '1,000 cases': sized(1000), '2,000 cases': sized(2000), '4,000 cases': sized(4000) }
}

function graded(CASES) {
  const cwd = project({ 'a.test.js': readFileSync(new URL('graded-cases.js', import.meta.url), 'utf8') })
  return {
    'plain Vitest, a bare loop': { cwd, args: [VITEST, 'run'], env: { VENDOR, CASES, PLAIN: '1' }, prints: 'passed' },
    quickstarted: { cwd, args: [VITEST, 'run', '--reporter=quickstarted'], env: { VENDOR, CASES }, prints: 'A/B' },
  }
}

export const EXPERIMENT_SCENARIOS = {
  'experiment: 600 calls of 100 ms, 16 at once': concurrent,
  'experiment: cases × 6 sides × 3': scaling,
  'experiment: 5 graded cases': () => graded(5),
  'experiment: 50 graded cases': () => graded(50),
  'experiment: 500 graded cases': () => graded(500),
}
