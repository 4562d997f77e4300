// A suite for bench/experiments.mjs: three prompts over CASES cases, twice each, with a judge, two scores and some failures.
import { expect, test } from 'vitest'

const { VENDOR, CASES, PLAIN } = process.env
const CONCURRENCY = 8
const REPEAT = 2

const sides = { thorough: 'Explain every step.', terse: 'Be brief.', kind: 'Apologise first.' }
const cases = Array.from({ length: CASES }, (_, id) => ({
  id,
  question: `Where is order ${id}? `.repeat(5 + (id % 40)),
}))

async function ask(system, content) {
  const messages = [
    { role: 'system', content: system.repeat(100) },
    { role: 'user', content },
  ]
  const body = JSON.stringify({ model: 'gpt-5', messages })
  const response = await fetch(`${VENDOR}/v1/chat/completions`, { method: 'POST', body })
  return (await response.json()).choices[0].message.content
}

async function evaluate(prompt, { input, usage }) {
  const reply = await ask(prompt, input.question)
  await usage.judge(() => ask('Grade this reply. ', reply))
  usage.score('quality', Math.random())
  usage.score('tone', Math.round(Math.random()))
  expect(Math.random()).toBeLessThan(0.9)
}

if (PLAIN) {
  const usage = { judge: (grade) => grade(), score() {} }
  const round = cases.flatMap((input) => Object.values(sides).map((prompt) => [prompt, input]))
  const waiting = Array(REPEAT).fill(round).flat().values()
  const lane = async () => {
    for (const [prompt, input] of waiting) await evaluate(prompt, { input, usage }).catch(() => {})
  }
  test('a', { timeout: 0 }, () => Promise.all(Array.from({ length: CONCURRENCY }, lane)))
} else {
  const { ab } = await import('quickstarted/test')
  const gates = { minPassRate: 0.1, rankBy: 'quality', stopEarly: true }
  ab('a', { sides, cases, repeat: REPEAT, concurrency: CONCURRENCY, ...gates }, evaluate)
}
