import { describe, expect, test } from 'vitest'
import { amazonFrame } from '../support/answers.js'
import { canned } from '../support/canned.js'
import { classes, named, projectOf, shared } from '../support/project.js'
import { runSuite } from '../support/run-suite.js'
import { CHAT, chat, io, json, pc, response, sse, start } from '../support/wire.js'

const PRICES = { 'pricing.toml': '[models]\nm = { input = 2, output = 10 }' }
const answer = (more = {}, beside = {}) =>
  chat(pc(1000, 1000, more), { choices: [{ message: { content: 'a' } }], ...beside })

// Each is estimated at $0.012, if at all.
const ANSWERS = {
  plain: answer(),
  dearer: answer({ cost: 0.036 }),
  cheaper: answer({ cost: 0.001 }),
  flex: answer({}, { service_tier: 'flex' }),
  priority: answer({}, { service_tier: 'priority' }),
  cached: answer({ prompt_tokens_details: { cached_tokens: 10 } }),
  strange: answer({ hologram_tokens: 5 }),
  overlapping: answer({ prompt_tokens_details: { cached_tokens: 600, cache_write_tokens: 600 } }),
  unitless: answer({ reasoning: 5 }),
  searched: answer({ search_units: 1, search_context_size: 'low' }),
  unpriced: answer({}, { model: 'other' }),
  reported: answer({ cost: 0.02 }, { model: 'other' }),
  nought: answer({ cost: 0 }, { model: 'other' }),
  zeros: answer({ prompt_tokens: 0, completion_tokens: 0 }),
}

describe('a max_usd of $0.05', () => {
  const run = shared(async () => {
    const server = await canned(ANSWERS)
    const env = { ...server.env, ANSWERS: Object.keys(ANSWERS).join(), MAX_USD: '0.05' }
    return { ...(await projectOf('dollars/twenty-calls.js', env, PRICES).run()), server }
  })

  test.for([
    ['counts the estimate', 'plain', 5],
    ['counts a reported cost that is higher', 'dearer', 2],
    ['counts the estimate if the reported cost is lower', 'cheaper', 5],
    ['counts the estimate for a cheaper tier', 'flex', 5],
    ['counts a reported cost that has no estimate', 'reported', 3],
    ['stops at a dearer tier', 'priority', 1],
    ['stops at cached tokens without a rate', 'cached', 1],
    ['stops at an unknown counter', 'strange', 1],
    ['stops at a model without a price', 'unpriced', 1],
    ['stops at a reported cost of zero that has no estimate', 'nought', 1],
    ['stops at counts that are all zero', 'zeros', 1],
  ])('%s', async ([, name, calls]) => {
    const { evidence, server } = await run()
    expect(server.bill[name]).toBe(calls)
    expect(named(evidence, name).executions).toMatchObject([
      { classification: 'budget_exhausted', exhausted_budget: 'max_usd' },
    ])
  })

  test.for([
    ['a missing rate', 'no cache_read rate. Complete its rates'],
    ['an unknown counter', 'hologram_tokens. Limit tokens instead'],
  ])('names the remedy for %s', async ([, message]) => {
    expect((await run()).output).toContain(message)
  })
})

describe('a reported cost above the estimate', () => {
  const run = shared(async () => {
    const server = await canned(ANSWERS)
    const app = projectOf('dollars/twenty-calls.js', { ...server.env, ANSWERS: 'dearer' }, PRICES)
    return { ...(await app.cli('run', '--max-run-usd', '0.05')), server }
  })

  test('counts toward the run cap', async () => {
    expect((await run()).server.bill).toEqual({ dearer: 2 })
  })

  test('is shown beside the estimate', async () => {
    const { stdout } = await run()
    expect(stdout).toContain('  estimated cost: $0.0240 (partial)\n  reported cost: $0.0720\n')
    expect(stdout).toMatch(/2 calls to m with a reported cost .* Reported: \$0.0720. Estimated: \$0.0240./)
  })
})

test('a price book per thousand tokens stops the run before it spends', async () => {
  const server = await canned(ANSWERS)
  const files = { 'book.json': '{ "m": { "input": 0.002, "output": 0.01 } }' }
  const app = projectOf('dollars/twenty-calls.js', { ...server.env, ANSWERS: 'plain' }, files)
  const { code, output } = await app.cli('run', '--prices', 'book.json', '--max-run-usd', '1')
  expect([code, server.bill]).toEqual([2, {}])
  expect(output).toContain('looks like a price per thousand tokens')
})

describe('the matchers', () => {
  const results = shared(async () => {
    const app = projectOf('dollars/matchers.js', (await canned(ANSWERS)).env, PRICES)
    await app.run(['--reporter=json', '--outputFile.json=out.json'])
    return JSON.parse(app.read('out.json')).testResults[0].assertionResults
  })
  const resultOf = async (title) => (await results()).find((result) => result.title === title)

  test.for([
    'a cost just under its limit',
    'tokens just under their limit',
    'the cost of no call',
    'the tokens of a model without a price',
    'tokens beside fees',
    'a cost beside a judge without a price',
  ])('pass on %s', async (title) => {
    expect(await resultOf(title)).toMatchObject({ status: 'passed', failureMessages: [] })
  })

  test.for([
    ['a child that costs too much', 'less than $0.0100, but it is $0.0120'],
    ['a judge that itself costs too much', 'but it is $0.0120'],
    ['the cost of a model without a price', 'not known in full: other has no price'],
    ['the cost of a model without a price, negated', 'not known in full: other has no price'],
    ['a reported cost above the estimate, softly', 'reports a cost of $0.0360'],
    ['counts that are all zero', 'lacks counts'],
    ['an unknown counter, negated', 'hologram_tokens'],
    ['an unknown counter that names no unit', 'the usage field reasoning'],
    ['cache counts that overlap', 'cache counts that exceed their prompt'],
    ['a call under way', 'still under way'],
    ['totals in place of usage', "needs a test's usage itself"],
    ['no limit', 'limit must be a number'],
  ])('fail on %s', async ([title, error]) => {
    expect((await resultOf(title)).failureMessages).toEqual([expect.stringContaining(error)])
  })
})

test('the matchers fail if the test went on without an answer that it did not stage', async () => {
  const { app } = await runSuite('dollars/swallowed-errors.js', {
    args: ['--reporter=json', '--outputFile.json=out.json'],
  })
  const results = JSON.parse(app.read('out.json')).testResults[0].assertionResults
  const shown = ({ status, failureMessages }) => /a call failed \((.+?)\)/.exec(failureMessages[0])?.[1] ?? status
  expect(Object.fromEntries(results.map((each) => [each.title, shown(each)]))).toEqual({
    'a swallowed 500': '500',
    'a swallowed 429': '429',
    'a swallowed 401': '401',
    'a swallowed 404': '404 from gpt-5',
    'another prompt after an error': '500',
    'a retry': 'passed',
    'a shorter prompt after a rejection': 'passed',
    'a judge’s 500': 'passed',
    'a judge’s 404': 'passed',
    'a staged 500': 'passed',
    'a staged 404': 'passed',
  })
})

const word = { choices: [{ delta: { content: 'a' } }] }
const created = { type: 'response.created', response: response('in_progress', null) }
const exception = (name) => ({
  path: '/model/m/converse-stream',
  content_type: 'application/vnd.amazon.eventstream',
  body_base64: amazonFrame(name, { message: 'late' }).toString('base64'),
})
const ERRORS = {
  overloaded: sse('/v1/responses', created, {
    type: 'error',
    error: { type: 'service_unavailable_error', code: 'server_is_overloaded' },
  }),
  limited: sse(CHAT, word, word, word, { error: { type: 'tokens', code: 'rate_limit_exceeded' } }),
  quota: sse('/v1/responses', created, {
    type: 'response.failed',
    response: response('failed', null, { error: { code: 'insufficient_quota' } }),
  }),
  flat: sse('/v1/responses', created, created, { type: 'error', code: 'server_error', message: 'a' }),
  timeout: sse('/v1/messages', start(io(4, 1)), { type: 'error', error: { type: 'timeout_error' } }),
  bedrock: exception('modelTimeoutException'),
  novel: sse(CHAT, word, word, { error: { code: 'gpu_on_fire' } }),
  whole: json(CHAT, { error: { code: 502, message: 'a' } }),
  own: sse(CHAT, word, word, { error: { type: 'invalid_request_error', code: 'tool_use_failed' } }),
}

describe('an error inside a 200 answer', () => {
  const run = shared(async () => {
    const server = await canned({ ...ERRORS, plain: ANSWERS.plain })
    const PATHS = JSON.stringify(Object.entries(ERRORS).map(([name, { path }]) => [name, path]))
    const app = projectOf('dollars/errors-in-answers.js', { ...server.env, PATHS }, PRICES)
    const { stdout } = await app.cli('run', '--max-run-usd', '5', '--max-run-tokens', '100000')
    return { stdout, evidence: app.evidence() }
  })

  test.for(Object.keys(ERRORS).filter((name) => name !== 'own'))('is the vendor’s: %s', async (name) => {
    expect(classes(named((await run()).evidence, name))).toEqual(['infra_error'])
  })

  test('is the test’s own if it blames the request', async () => {
    expect(classes(named((await run()).evidence, 'own'))).toEqual(['failed'])
  })

  test('lets a capped run go on', async () => {
    const { evidence } = await run()
    expect([evidence.run.status, classes(named(evidence, 'last'))]).toEqual(['finished', ['passed']])
  })

  test('is not blamed on a missing include_usage', async () => {
    expect((await run()).stdout).not.toContain('include_usage')
  })
})

describe('a client that prints an error as it is', () => {
  const run = shared(async () => projectOf('dollars/printed-refusals.js', (await canned({})).env).run())

  test.for(['ollama', 'hub', 'stream'])('shows the reason for a refusal: %s', async (name) => {
    expect((await run()).stdout).toMatch(new RegExp(`${name} said .*max_turns = 0 is exhausted`))
  })
})
