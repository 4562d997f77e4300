import { execFileSync } from 'node:child_process'
import Anthropic from '@anthropic-ai/sdk'
import OpenAI from 'openai'
import { ab } from 'quickstarted/test'
import { expect, test } from 'vitest'
import { ask, limits, sleep, VENDOR } from './client.js'

const openai = new OpenAI({ baseURL: `${VENDOR}/v1`, apiKey: 'dummy-key' })
const anthropic = new Anthropic({ baseURL: VENDOR, apiKey: 'dummy-key' })
const viaOpenAi = (content, options) =>
  openai.chat.completions.create({ model: 'gpt-5', messages: [{ role: 'user', content }] }, options)
const one = (name, options, body) =>
  ab(name, { sides: { a: 1 }, minPassRate: 0, ...options }, (_, context) => body(context))

const rejections = Object.fromEntries(JSON.parse(process.env.REJECTIONS).map((name) => [name, name]))

one('rejections', { cases: rejections }, ({ input }) => viaOpenAi(input, { maxRetries: 0 }))

one('through Anthropic’s client', {}, () =>
  anthropic.messages.create({
    model: 'claude-opus-5',
    max_tokens: 9,
    messages: [{ role: 'user', content: 'Anthropic' }],
  }),
)

one('not the last call', {}, async () => {
  const notes = await ask('DeepSeek').catch(() => '')
  await ask('DeepSeer')
  expect(notes).not.toBe('')
})

one('swallowed and scored', {}, async ({ usage }) => {
  const reply = await ask('DeepSeek').catch(() => '')
  usage.score('quality', reply !== '')
})

const inChild = (...prompts) => String(execFileSync(process.execPath, ['child.js', ...prompts]))

one('in a child', {}, () => expect(inChild('Anthropic', 'hello')).not.toContain('no answer'))

one('retried in a child', {}, () => expect(inChild('busy once, child', 'busy once, child')).toBe('right'))

one('retried and wrong', {}, async () => {
  await viaOpenAi('busy once')
  expect('wrong').toBe('right')
})

one('timed out waiting', { timeout: 2000 }, async ({ signal }) => {
  await viaOpenAi('limited once, 1')
  await viaOpenAi('never answered', { signal })
})

one('timed out by itself', { timeout: 1000 }, async ({ signal }) => {
  await viaOpenAi('briefly limited')
  await viaOpenAi('never answered', { signal })
})

one('ran out of seconds waiting', { budgets: { max_seconds: 1 } }, () => viaOpenAi('limited once, 2'))

one('timed out in its judge', { timeout: 300 }, ({ usage }) => usage.judge(() => sleep(2000)))

test('two judges at once', limits({ max_seconds: 0.5 }), async ({ usage }) => {
  await ask()
  await Promise.all([usage.judge(() => sleep(10)), usage.judge(() => sleep(1200))])
  await ask()
})

one('lost its only turn', { budgets: { max_turns: 1 } }, () => viaOpenAi('reset once, 1'))

one('lost its tokens to an estimate', { budgets: { max_tokens: 1000 } }, () => viaOpenAi('reset once, 2'))

one('ran away after a retry', { budgets: { max_turns: 2 } }, async () => {
  await viaOpenAi('busy once, runaway')
  for (;;) await ask()
})
