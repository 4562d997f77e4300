import { version } from 'vitest/node'
import { VENDOR } from './vendor.mjs'
import { CLI, measure, modelCalls, ON_FLOOR, project, VITEST } from './workspace.mjs'

// A scenario gives its variants, and the first is the baseline. `prints` proves that a variant did its work.

const USAGE = `{ model: 'gpt-5', input: 100 + (n % 97), output: 20, cache_read: 0 }`
const SHORT = `[{ role: 'user', content: 'Can I return this? '.repeat(50) }]`
const post = (path = '/v1/chat/completions') =>
  `fetch('${VENDOR}${path}', { method: 'POST', body: JSON.stringify({ model: 'gpt-5', messages: ${SHORT} }) })`

const times = (count, code) => `for (let n = 0; n < ${count}; n++) ${code}`
const timed = (code) => `const start = performance.now(); ${code}; console.log('timed=' + (performance.now() - start))`

function suite(source, files = 1) {
  const text = `import { expect, test } from 'vitest'\n${source}`
  return project(Object.fromEntries(Array.from({ length: files }, (_, n) => [`${n}.test.js`, text])))
}
const oneTest = (body) => suite(`test('a', { timeout: 0 }, async ({ usage }) => { ${body} })`)
const plain = (cwd, ...args) => ({ cwd, args: [VITEST, 'run', ...args], prints: args.length > 0 ? '' : 'passed' })
const floor = (cwd) => ({ ...plain(cwd), args: ON_FLOOR })
const ours = (cwd, prints, env) => ({ ...plain(cwd, '--reporter=quickstarted'), prints, env })
const recording = (count, files) =>
  suite(times(count, `test('case ' + n, ({ usage }) => { usage.record(${USAGE}); expect(n).toBe(n) })`), files)
const withAndWithout = (cwd, prints) => ({ 'plain Vitest': plain(cwd), quickstarted: ours(cwd, prints) })

function usageTests(count, files) {
  const bare = suite(times(count, `test('case ' + n, () => { const usage = ${USAGE}; expect(n).toBe(n) })`), files)
  const peer = suite(
    `import { createHarness, describeEval } from 'vitest-evals'
    const events = [{ type: 'message', role: 'assistant', content: 'ok' }]
    const harness = createHarness({ name: 'h', run: ({ input: n }) => ({ output: n, events, usage: { model: 'gpt-5', inputTokens: 100 + (n % 97), outputTokens: 20 } }) })
    describeEval('cases', { harness }, (it) => { ${times(count, `it('case ' + n, async ({ run }) => { expect((await run(n)).output).toBe(n) })`)} })`,
    files,
  )
  return {
    'plain Vitest': plain(bare),
    'plain Vitest, JSON reporter': plain(bare, '--reporter=json', '--outputFile=out/report.json'),
    floor: floor(recording(count, files)),
    quickstarted: ours(recording(count, files), modelCalls(count * files)),
    ...(version.startsWith('4.') && {
      'vitest-evals, JSON reporter': plain(peer, '--reporter=json', '--outputFile=out/report.json'),
    }),
  }
}

function requests(request, warmUp, count, prints) {
  const send = `await (await ${request}).json()`
  return withAndWithout(oneTest(`${times(warmUp, send)}; ${timed(times(count, send))}`), prints)
}

const stream = (megabytes) =>
  withAndWithout(
    oneTest(timed(`for await (const chunk of (await ${post(`/${megabytes}/v1/chat/completions`)}).body);`)),
    '200 in / 80 out',
  )

const scaling = (variantOf, size) => ({ [size / 10]: variantOf(size / 10), [size]: variantOf(size) })

const guardedCalls = (count) => ({
  cwd: oneTest(times(count, `await (await ${post()}).json()`)),
  args: [CLI, 'run', '--max-turns=1000000', '--max-tokens=1e12', '--max-run-tokens=1e12'],
  prints: modelCalls(count),
})

async function commands(tests, records) {
  const cwd = suite(
    times(tests / 2, `test('case ' + n, ({ usage }) => { ${times(records, `usage.record(${USAGE})`)} })`),
    2,
  )
  const save = (name, ...args) =>
    measure({ cwd, args: [CLI, 'run', `--outputFile.quickstarted=out/${name}.json`, ...args] })
  await save('all')
  for (const n of [1, 2]) await save(n, `--shard=${n}/2`)
  const command = (...args) => ({ cwd, args: [CLI, ...args] })
  return {
    'read and JSON.parse': { cwd, args: ['-e', timed(`JSON.parse(fs.readFileSync('out/all.json', 'utf8'))`)] },
    'start-up (--version)': command('--version'),
    show: command('show', 'out/all.json'),
    'diff (reads it twice)': command('diff', 'out/all.json', 'out/all.json'),
    reprice: command('reprice', 'out/all.json', '-o', 'out/new.json'),
    'merge (its two halves)': command('merge', 'out/1.json', 'out/2.json', '-o', 'out/new.json'),
    'report html': command('report', 'out/all.json', '-o', 'out/report.html'),
    'report markdown': command('report', 'out/all.json', '-o', 'out/report.md'),
    'report csv': command('report', 'out/all.json', '-o', 'out/report.csv'),
  }
}

const sides = (repeat) => ({
  'as plain tests': ours(recording(2 * repeat), modelCalls(2 * repeat)),
  ab: ours(
    suite(`import { ab } from 'quickstarted/test'
      ab('a', { sides: { a: 1, b: 2 }, repeat: ${repeat} }, (n, { usage }) => { usage.record(${USAGE}); expect(n).toBe(n) })`),
    modelCalls(2 * repeat),
  ),
})

function testsWithoutModel(count) {
  const source = times(count, `test('t' + n, () => expect(n).toBe(n))`)
  return { ...withAndWithout(suite(source), 'no model call'), floor: floor(suite(source)) }
}

async function plan(tests) {
  const cwd = recording(tests)
  await measure(ours(cwd))
  return {
    'plain vitest run': plain(suite(times(tests, `test('case ' + n, () => {})`))),
    plan: { cwd, args: [CLI, 'plan'], prints: 'from earlier runs' },
  }
}

export const CORE_SCENARIOS = {
  'usage: 10,000 tests in one file': () => usageTests(10_000, 1),
  'usage: 10,000 tests in 20 files': () => usageTests(500, 20),
  'usage: 10 tests': () => usageTests(10, 1),
  'tests: 10,000 that use no model': () => testsWithoutModel(10_000),
  'files: 200 without a call': () => withAndWithout(suite(`test('a', () => expect(1).toBe(1))`, 200), 'no model call'),
  'calls: 5,000 to something else': () => requests(post('/orders'), 2000, 5000, 'no model call'),
  'stream: 100 MB': () => stream(100),
  'stream: 1,000 MB': () => stream(1000),
  'scale: tests': () => scaling((count) => ours(recording(count), modelCalls(count)), 100_000),
  'scale: calls under budgets and a cap': () => scaling(guardedCalls, 100_000),
  'commands: 100,000 records in 10,000 tests': () => commands(10_000, 10),
  'commands: 100,000 records in 100,000 tests': () => commands(100_000, 1),
  'ab: 10 executions': () => sides(5),
  'ab: 10,000 executions': () => sides(5000),
  'plan: 10 tests': () => plan(10),
  'plan: 10,000 tests': () => plan(10_000),
}
