import { ab } from 'quickstarted/test'
import { expect } from 'vitest'
import { ask, numberedCases } from './client.js'

const answers = new Map()

ab('cached', { sides: { dear: 'gpt-5', cheap: 'gpt-5-mini' }, cases: numberedCases(10) }, async (model, { input }) => {
  if (!answers.has(input.id)) answers.set(input.id, await ask(`case ${input.id}`, { model }))
  expect(answers.get(input.id)).toContain('answer')
})

const kept = new Map()
function askOnce(key, model) {
  if (!kept.has(key)) kept.set(key, ask(key, { model }))
  return kept.get(key)
}

ab('shared on purpose', { sides: { short: 6, long: 8 }, cases: numberedCases(10) }, async (length, { input }) => {
  expect((await askOnce(`draft ${input.id}`, 'gpt-5')).slice(0, length)).toContain('answer')
})

ab(
  'a cache each',
  { sides: { dear: 'gpt-5', cheap: 'gpt-5-mini' }, cases: numberedCases(10), repeat: 2 },
  async (model, { input }) => {
    expect(await askOnce(`${model} ${input.id}`, model)).toContain('answer')
  },
)
