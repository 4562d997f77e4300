import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { basename } from 'node:path'
import { expect, test } from 'vitest'
import { ask } from './client.js'

async function cachedAnswer(question) {
  const path = `${basename(import.meta.url)} ${question}.txt`
  if (!existsSync(path)) writeFileSync(path, await ask(question, { model: process.env.MODEL ?? 'large' }))
  return readFileSync(path, 'utf8')
}

test.for(Array.from({ length: 8 }, (_, at) => `question ${at}`))('%s', async (question) => {
  expect(await cachedAnswer(question)).toBe('right')
})
