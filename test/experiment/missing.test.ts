import { describe, expect, test } from 'vitest'
import { named, projectOf, shared, suite } from '../support/project.js'
import { rejectingVendor } from '../support/rejecting-vendor.js'

const error = (status, fields) => ({ status, headers: { 'retry-after-ms': '1' }, body: { error: fields } })
const QUOTA = 'You exceeded your current quota, please check your plan and billing details.'

const NO_CREDIT = {
  Anthropic: error(400, {
    type: 'invalid_request_error',
    message: 'Your credit balance is too low to access the Anthropic API.',
  }),
  'Anthropic’s limit': error(400, {
    type: 'invalid_request_error',
    message: 'You have reached your specified API usage limits.',
  }),
  OpenAI: error(429, { type: 'insufficient_quota', code: 'insufficient_quota', message: QUOTA }),
  'OpenAI’s hard limit': error(400, {
    code: 'billing_hard_limit_reached',
    message: 'Billing hard limit has been reached',
  }),
  DeepSeek: error(402, { message: 'Insufficient Balance' }),
  Fireworks: error(412, { message: 'Account shop is suspended, possibly due to reaching the monthly spending limit' }),
  LiteLLM: error(400, { type: 'budget_exceeded', message: 'Budget has been exceeded! Current cost: 5.1' }),
  Alibaba: error(400, { code: 'Arrearage', message: 'Access denied' }),
  'Google’s key': {
    status: 400,
    body: [{ error: { code: 400, message: 'API key not valid. Please pass a valid API key.' } }],
  },
  xAI: { status: 403, body: { error: 'Your team has used all available credits' } },
}
const OUTAGES = {
  'Google’s rate limit': error(429, { status: 'RESOURCE_EXHAUSTED', message: QUOTA }),
  overloaded: error(529, { type: 'overloaded_error' }),
}
const BAD_REQUESTS = {
  'too long': error(400, { code: 'context_length_exceeded', message: 'The prompt is too long' }),
  'about money': error(400, { code: 'tool_use_failed', message: 'Failed', failed_generation: 'insufficient funds' }),
}
const REJECTIONS = { ...NO_CREDIT, ...OUTAGES, ...BAD_REQUESTS }

function decide(prompt, times) {
  const limited = (ms) => (times === 1 ? { status: 429, headers: { 'retry-after-ms': String(ms) } } : undefined)
  if (prompt.startsWith('limited once')) return limited(1500)
  if (prompt === 'briefly limited') return limited(1)
  if (prompt.startsWith('busy once') && times === 1) return error(503, {})
  return REJECTIONS[prompt]
}

describe('an execution', () => {
  const run = shared(async () => {
    const answered = new Set()
    const server = await rejectingVendor(decide, ({ body }) => {
      const prompt = body.messages[0].content
      const reset = prompt.startsWith('reset once') && !answered.has(prompt)
      answered.add(prompt)
      return { hang: prompt === 'never answered', reset }
    })
    const env = { ...server.env, REJECTIONS: JSON.stringify(Object.keys(REJECTIONS)) }
    return projectOf('missing/causes.js', env, { 'child.js': suite('missing/child.js') }).run()
  })
  const endOf = ({ classification, missing }) => [classification, missing]
  const afterRejection = async (name) =>
    endOf(named((await run()).evidence, 'rejections').executions.find((each) => each.case === name))

  test.for(Object.keys(NO_CREDIT))('is lost to the account if it is turned down by %s', async (name) => {
    expect(await afterRejection(name)).toEqual(['infra_error', 'account'])
  })

  test.for(Object.keys(OUTAGES))('is lost to the vendor: %s', async (name) => {
    expect(await afterRejection(name)).toEqual(['infra_error', 'vendor'])
  })

  test.for(Object.keys(BAD_REQUESTS))('fails if its request is to blame: %s', async (name) => {
    expect(await afterRejection(name)).toEqual(['failed', undefined])
  })

  test.for([
    ['through Anthropic’s client', 'infra_error', 'account'],
    ['not the last call', 'infra_error', 'account'],
    ['swallowed and scored', 'passed', 'account'],
    ['in a child', 'infra_error', 'account'],
    ['retried in a child', 'failed', undefined],
    ['retried and wrong', 'failed', undefined],
    ['timed out waiting', 'infra_error', 'vendor'],
    ['timed out by itself', 'failed', undefined],
    ['ran out of seconds waiting', 'infra_error', 'vendor'],
    ['lost its only turn', 'budget_exhausted', 'vendor'],
    ['lost its tokens to an estimate', 'budget_exhausted', 'vendor'],
    ['ran away after a retry', 'budget_exhausted', undefined],
    ['timed out in its judge', 'infra_error', 'judge'],
    ['two judges at once', 'passed', undefined],
  ])('ends as it should: %s', async ([name, ...end]) => {
    expect(
      named((await run()).evidence, name)
        .executions.filter((each) => each.name !== 'shared hooks')
        .map(endOf),
    ).toEqual([end])
  })

  test('that is lost to the account comes with the remedy', async () => {
    expect((await run()).stdout).toContain('Check its key and its credit')
  })
})
