import { describe, expect, test } from 'vitest'
import { HAS_LLAMA, llama } from '../support/llama.js'
import { named, projectOf, recordsOf, shared, succeeded, suite } from '../support/project.js'

const run = shared(async () => {
  const app = projectOf('llama/changing-system-prompt.js', (await llama()).env, { 'texts.js': suite('texts.js') })
  return succeeded(await app.run())
})

/** For each call of a test, whether it hit the cache and the kind of its break. */
async function callsOf(name) {
  const records = recordsOf(named((await run()).evidence, name))
  return records.map(({ tokens, cache_break }) => [tokens.cache_read > 1000, cache_break?.kind])
}

const FIRST_CALL = [false, undefined]

describe.runIf(HAS_LLAMA).each(['chat', 'responses', 'messages'])('on llama.cpp’s own cache, through %s', (client) => {
  test('a changed system prompt is named', async () => {
    expect(await callsOf(`${client} changed`)).toEqual([FIRST_CALL, [false, 'system'], [false, 'system']])
  })

  test('an unchanged one is not', async () => {
    expect(await callsOf(`${client} unchanged`)).toEqual([FIRST_CALL, [true, undefined], [true, undefined]])
  })
})
