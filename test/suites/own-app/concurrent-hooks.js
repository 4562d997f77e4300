import { afterAll, beforeAll, describe, test } from 'vitest'
import { startApp } from './app.js'
import { ask, post } from './client.js'

const app = await startApp()
let release
const hooksEnded = new Promise((resolve) => {
  release = resolve
})

describe.concurrent('with hooks', () => {
  beforeAll(async () => {
    await ask('hook')
    await (await post(`${app}/api/chat`, { model: 'gpt-5', messages: ['hook'] })).text()
  })
  afterAll(() => ask('hook').finally(release))
  describe('inner', () => test('short', () => ask('short')))
})

describe.concurrent('beside them', () => {
  const jobs = []
  beforeAll(() => void setInterval(() => jobs.shift()?.(), 2).unref())
  test('long', async () => {
    await hooksEnded
    await new Promise((resolve) => jobs.push(() => resolve(ask('long'))))
  })
})
