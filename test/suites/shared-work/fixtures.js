import { test as base } from 'vitest'
import { ask } from './client.js'

export const test = base
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  .extend({ index: [async ({}, use) => use(await ask('index')), { scope: 'worker' }] })
  .extend('corpus', { scope: 'file' }, async ({ index }, { onCleanup }) => {
    onCleanup(() => ask('clean up'))
    return index + (await ask('corpus'))
  })
  .extend({
    // biome-ignore lint/correctness/noUnusedFunctionParameters: naming the fixture makes this one depend on it
    own: async ({ corpus }, use) => use(await ask('own')),
  })
