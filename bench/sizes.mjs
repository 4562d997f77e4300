// Times commands and options once at two sizes, and prints Markdown tables.
// Usage: npm run build && node bench/sizes.mjs [pattern of tables] [factor on the sizes]
// With MEASURE=cpu it gives CPU time, which a busy machine disturbs less than wall time.
import { once } from 'node:events'
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { HOST, secureVendor } from './secure-vendor.mjs'
import { VENDOR } from './vendor.mjs'
import { CLI, measure, modelCalls, project, suite } from './workspace.mjs'

const LATEST = '.quickstarted/evidence.json'
const RATES = 'input = 1.25, output = 10.0, cache_read = 0.125'
const PRICES = `[models]\ngpt-5 = { ${RATES}, tiers = { batch = 0.5 } }\nsmall = { input = 0.1, output = 1.0, cache_read = 0.01 }`

/** A project with one suite. Gives a function that times a command there, which must print `prints`. */
function commandsOn(name, env, options) {
  const cwd = project({ 'a.test.js': suite(name), 'pricing.toml': PRICES })
  if (options) configure(cwd, options)
  const time = async (words, prints, more) => {
    const sample = await measure({ cwd, args: [CLI, ...words.split(' ')], env: { VENDOR, ...env, ...more } })
    if (!sample.output.includes(prints)) throw new Error(`${words} did not do its work:\n${sample.output.slice(-3000)}`)
    return sample[process.env.MEASURE ?? 'wall']
  }
  return Object.assign(time, { cwd })
}

function configure(cwd, options) {
  const config = { test: { reporters: [['quickstarted', options]] } }
  writeFileSync(join(cwd, 'vitest.config.js'), `export default ${JSON.stringify(config)}`)
}

// Each table gives its rows for one size, as [label, milliseconds].

async function* comparisons(TESTS) {
  const time = commandsOn('questions.js', { TESTS })
  yield ['`run`, for scale', await time('run', modelCalls(TESTS))]
  for (const flags of ['--swap gpt-5=small', '--swap planner:gpt-5=small', '--env PROMPT=v1,v2', '--agent old,new']) {
    yield [`\`compare ${flags}\``, await time(`compare ${flags}`, modelCalls(2 * TESTS))]
  }
  for (const flags of ['--stop-early', '--max-spend 100']) {
    yield [`\`compare --swap … ${flags}\``, await time(`compare --swap gpt-5=small ${flags}`, 'A/B: compare')]
  }
  yield ['`plan --swap …`', await time('plan --swap gpt-5=small', 'quickstarted plan')]
  yield ['`plan --swap … --pilot 5`', await time('plan --swap gpt-5=small --pilot 5', 'pilot')]
}

/** No limit is reached, so these show what the bookkeeping takes. */
async function* limits(TESTS) {
  const time = commandsOn('questions.js', { TESTS })
  const calls = modelCalls(TESTS)
  yield ['`run`, for scale', await time('run', calls)]
  yield ['`--rpm`', await time('run --rpm 1e9', calls)]
  const byModel = commandsOn('questions.js', { TESTS }, { rateLimit: { 'gpt-5': { rpm: 1e9, tpm: 1e12 } } })
  yield ['`rateLimit` by model, with `tpm`', await byModel('run', calls)]
  const parallel = 'run --sequence.concurrent --maxConcurrency=50'
  yield ['50 tests at once', await time(parallel, calls)]
  yield ['The same under `--max-run-usd`', await time(`${parallel} --max-run-usd 1000`, calls)]
}

async function* recordings(TESTS) {
  const time = commandsOn('questions.js', { TESTS })
  await time('run --mode record', modelCalls(TESTS))
  yield ['`plan --mode auto`', await time('plan --mode auto', 'quickstarted plan')]
  const folder = join(time.cwd, '__recordings__/a.test.js')
  for (const name of readdirSync(folder)) {
    const { test } = JSON.parse(readFileSync(join(folder, name), 'utf8'))
    writeFileSync(join(folder, name), JSON.stringify(inFormat1(test)))
  }
  yield ['`recordings`, for scale', await time('recordings', 'older format')]
  yield ['`recordings --rewrite`', await time('recordings --rewrite', 'Rewrote')]
}

function inFormat1(test) {
  const messages = [{ role: 'tool', tool_call_id: 'c1', content: `${test} has shipped. `.repeat(100) }]
  const json = { choices: [{ message: { content: 'Yes.' } }], usage: { prompt_tokens: 500, completion_tokens: 1 } }
  const exchange = {
    request: { method: 'POST', path: '/v1/chat/completions', body: { model: 'gpt-5', messages } },
    response: { status: 200, headers: { 'content-type': 'application/json' }, json },
  }
  return { format_version: 1, test, executions: [{ side: null, repetition: 1, exchanges: [exchange] }] }
}

async function* experiments(CASES) {
  const time = commandsOn('ab-options.js', { CASES })
  yield ['No option, for scale', await time('run', modelCalls(4 * CASES))]
  for (const OPTION of ['ab.grid', 'caseId', 'maxScore', 'maxLatency']) {
    yield [`\`${OPTION}\``, await time('run', modelCalls(4 * CASES), { OPTION })]
  }
  yield ['`stopEarly: { max_usd }`', await time('run', 'A/B', { OPTION: 'stopEarly' })]
  yield ["`usage.output`, and a scorer's reason", await time('run', modelCalls(4 * CASES), { OPTION: 'answers' })]
}

async function* answers(CASES) {
  const time = commandsOn('ab-options.js', { CASES, OPTION: 'answers' })
  const save = (name, env, flags = '') =>
    time(`run --transcripts --outputFile.quickstarted=${name}${flags}`, 'A/B', env)
  await save('worse.json', { WORSE: '1' })
  await save('renamed.json', { NAME: 'renamed' })
  await save('ab.json', {}, ' --side a --side b')
  await save('cd.json', {}, ' --side c --side d')
  await save(LATEST)
  for (const [words, prints] of [
    ['show support', 'The worst cases'],
    ['show support --all', `case ${CASES - 1}`],
    ['show --failed', 'It names order'],
    ['show --failed --all', 'It names order'],
    ['show --side b', 'It names order'],
    [`show --case ${CASES - 1} --transcripts`, 'Where is order'],
    ['explain --side b', 'output'],
    [`explain --case ${CASES - 1}`, 'output'],
    ['explain support --all', `case ${CASES - 1}`],
    ['report --transcripts', 'Wrote'],
  ]) {
    yield [`\`${words.replace(/\d+/, '…')}\``, await time(words, prints)]
  }
  yield [
    '`diff --transcripts`, with 40% of the cases worse',
    await time(`diff ${LATEST} worse.json --transcripts`, 'within 30'),
  ]
  yield ['`diff --allow-replaced`', await time(`diff ${LATEST} renamed.json --allow-replaced`, 'renamed')]
  yield ['`merge` of two halves, with their answers', await time('merge ab.json cd.json -o all.json', 'Saved')]
}

async function* spend(count) {
  const time = commandsOn('questions.js', { TESTS: 100 })
  await time('run', modelCalls(100))
  const text = readFileSync(join(time.cwd, LATEST), 'utf8')
  const { id } = JSON.parse(text).run
  mkdirSync(join(time.cwd, 'ci'))
  for (let n = 1; n < count; n++) writeFileSync(join(time.cwd, `ci/${n}.json`), text.replace(id, `run-${n}`))
  for (const flags of ['--by day', '--by branch', '--by model', '--format csv']) {
    yield [`\`runs ${flags} FOLDER\``, await time(`runs ${flags} ci`, flags.endsWith('csv') ? `,${count},` : 'total')]
  }
}

async function* rates(calls) {
  const time = commandsOn('batch.js', { VENDOR: await batchVendor(calls) })
  yield ["A test that reads a batch's results", await time('run', modelCalls(calls))]

  const conditions = '"vendor":"openai","region":"eu","service_tier":"flex","media":{"audio_input":10}'
  const latest = join(time.cwd, LATEST)
  writeFileSync(latest, readFileSync(latest, 'utf8').replaceAll('"service_tier":"batch"', conditions))
  await time('reprice --overwrite', 'partial')
  const [kept] = readdirSync(join(time.cwd, '.quickstarted/runs'))
  cpSync(latest, join(time.cwd, '.quickstarted/runs', kept))
  const whole = `[models]\ngpt-5 = { ${RATES}, audio_input = 40, regional = 1.1, tiers = { flex = 0.5 } }`
  writeFileSync(join(time.cwd, 'pricing.toml'), whole)
  yield ['`reprice --overwrite` with `tiers`, `regional` and audio', await time('reprice --overwrite', 'Saved')]

  writeFileSync(join(time.cwd, 'pricing.toml'), '[models]\nother = { input = 1, output = 1 }')
  await time('reprice --overwrite', 'has no price')
  const listing = { litellm_provider: 'openai', mode: 'chat', input_cost_per_token: 1e-6, output_cost_per_token: 1e-5 }
  writeFileSync(join(time.cwd, 'list.json'), JSON.stringify({ 'gpt-5': listing }))
  yield ['`prices import` for the vendor that billed them', await time('prices import list.json', 'gpt-5')]
}

async function batchVendor(calls) {
  const usage = { input_tokens: 100, output_tokens: 10, cache_read_input_tokens: 0 }
  const result = { type: 'succeeded', message: { type: 'message', model: 'gpt-5', content: [], usage } }
  const results = `${JSON.stringify({ custom_id: 'a', result })}\n`.repeat(calls)
  const job = JSON.stringify({ id: 'msgbatch_1', type: 'message_batch' })
  const server = createServer((request, response) => {
    const isResults = request.resume().url.endsWith('/results')
    response.setHeader('content-type', isResults ? 'application/x-jsonl' : 'application/json')
    response.end(isResults ? results : job)
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return `http://127.0.0.1:${server.address().port}`
}

async function* proxy(CALLS) {
  const env = { ...(await secureVendor()), MODEL_URL: `https://${HOST}/v1`, CALLS }
  yield [
    'Unmetered, for scale',
    await commandsOn('curl-calls.js', env, { ignoreProcesses: ['curl'] })('run', 'no model call'),
  ]
  const time = commandsOn('curl-calls.js', env, { proxy: true, proxyHosts: [HOST] })
  yield ['`proxy` and `proxyHosts`', await time('run', modelCalls(CALLS))]
}

/** The title, the small size and the rows. The large size is ten times the small one. */
const TABLES = [
  ['Comparing plain tests', 100, comparisons],
  ['Limits, on tests of one call', 300, limits],
  ['Recordings', 200, recordings],
  ['An `ab` of 4 sides, by cases', 100, experiments],
  ['Its answers, by cases', 200, answers],
  ['Runs of 100 tests', 100, spend],
  ['Rates, by calls', 5000, rates],
  ['HTTPS calls of `curl`', 300, proxy],
]

const [pattern = '', factor = '1'] = process.argv.slice(2)
const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`

for (const [title, size, rowsAt] of TABLES.filter(([title]) => new RegExp(pattern).test(title))) {
  const sizes = [size * factor, 10 * size * factor].map(Math.round)
  const small = new Map()
  for await (const [label, ms] of rowsAt(sizes[0])) small.set(label, ms)
  console.log(`\n| ${title} | ${sizes.map((each) => each.toLocaleString('en')).join(' | ')} | Growth |`)
  console.log('| --- | --: | --: | --: |')
  for await (const [label, ms] of rowsAt(sizes[1])) {
    console.log(`| ${label} | ${seconds(small.get(label))} | ${seconds(ms)} | ${(ms / small.get(label)).toFixed(1)}× |`)
  }
}
