import { describe, expect, test } from 'vitest'
import { HAS_LLAMA, llama } from '../support/llama.js'
import { allRecords, projectOf, shared, succeeded } from '../support/project.js'

describe.skipIf(!HAS_LLAMA)('on llama.cpp', () => {
  const run = shared(async () => {
    const server = await llama()
    const { evidence } = succeeded(await projectOf('llama/every-api.js', server.env).run())
    return { evidence, metrics: await server.metrics() }
  })

  test('evidence equals the server’s own metrics, streamed and not', async () => {
    const { evidence, metrics } = await run()
    const { input, output } = evidence.totals.tokens
    expect({ input, output }).toEqual(metrics)
    expect(evidence.totals).toMatchObject({ calls: 10, calls_without_usage: 0 })
  })

  test('each stream has its cache hit', async () => {
    const streamed = allRecords((await run()).evidence).filter(({ api }) => api.endsWith('-stream'))
    expect(streamed.map(({ tokens }) => tokens.cache_read > 100)).toEqual(Array(5).fill(true))
  })

  test.for(['--max-turns=0', '--mode=replay'])('no call gets past %s, even one that names no model', async (guard) => {
    const server = await llama()
    expect((await projectOf('llama/every-api.js', server.env).cli('run', guard)).stdout).toContain('5 failed')
    expect(await server.metrics()).toEqual({ input: 0, output: 0 })
  })
})
