import { describe, expect, test } from 'vitest'
import { config, projectOf, shared, succeeded } from '../support/project.js'
import { vendor } from '../support/vendor.js'

describe('a terminal shows', () => {
  const run = shared(async () => {
    const reporters = [['quickstarted', { isTTY: true }]]
    const files = { 'vitest.config.js': config({ reporters }, { runBudget: { max_tokens: 1000 } }) }
    return succeeded(await projectOf('progress/long-test.js', (await vendor()).env, files).vitest())
  })

  test('the spend so far inside Vitest’s own window', async () => {
    expect((await run()).stdout).toMatch(
      /Duration.*\n +Usage {2}152 tokens in 1 call, \$0.00024 priced so far, 15% of the cap of 1,000 tokens/,
    )
  })

  test('the tokens beside each test', async () => {
    expect((await run()).stdout).toMatch(/long +\d+ms 152 tokens/)
  })
})
