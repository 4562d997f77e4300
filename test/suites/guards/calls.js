import { execFileSync } from 'node:child_process'
import { test as base, beforeAll } from 'vitest'
import { at, CASE, serveApp } from './places.js'

await at('import')
const app = await serveApp()
beforeAll(() => at('beforeAll').then(() => {}))

// biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
const test = base.extend({ shared: [async ({}, use) => use(await at('fixture')), { scope: 'file', auto: true }] })

test('a', { timeout: 60_000 }, async () => {
  await at('test')
  const url = { app, 'global app': process.env.GLOBAL_APP }[CASE[2]]
  if (url) await (await fetch(url, { method: 'POST', body: '{"model":"gpt-5","messages":[]}' })).text()
  if (CASE[2] === 'child') execFileSync('node', ['child.js'])
})
