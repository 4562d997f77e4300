import { describe, expect, test } from 'vitest'
import { cachingVendor } from '../support/caching-vendor.js'
import { projectOf, succeeded } from '../support/project.js'
import { AUTO, RECORD, REPLAY } from '../support/recordings.js'

/** Compares the replayed suite before and after it is recorded again, against a vendor whose cache is empty. */
async function recordAgain(FORMAT, args, change = {}) {
  const app = projectOf('diff-cache/shared-rules.js', { FORMAT, VENDOR: 'http://127.0.0.1:1' })
  succeeded(await app.run([], { ...RECORD, ...(await cachingVendor()).env }))
  succeeded(await app.run(['--outputFile.quickstarted=before.json'], REPLAY))
  succeeded(await app.run(args, { ...RECORD, ...change, ...(await cachingVendor()).env }))
  if (args.length > 0) succeeded(await app.run([], REPLAY))
  return app.cli('diff', 'before.json', '.quickstarted/evidence.json', '--fail-on-regression')
}

describe.for(['anthropic', 'chat'])('with the cache of %s', (format) => {
  test('one test that is recorded again cold is no regression', async () => {
    expect(succeeded(await recordAgain(format, ['-t', 'b'])).stdout).toMatch(/> b .*\(\+\d{3,}\.\d%\) +cold cache/)
  })

  test('a timestamp that breaks it for every call is one', async () => {
    const { code, stdout } = await recordAgain(format, [], { STAMP: '1' })
    expect([code, stdout]).toEqual([1, expect.stringMatching(/> c: cost grew.*changed system prompt/)])
  })
})

test('removing cache_control is a regression', async () => {
  const { code, stdout } = await recordAgain('anthropic', [], { UNMARKED: '1' })
  expect([code, stdout]).toEqual([1, expect.stringContaining('> c: cost grew')])
})

test('a late turn that auto records on a cold cache is no regression', async () => {
  const app = projectOf('diff-cache/three-turns.js', { VENDOR: 'http://127.0.0.1:1' })
  for (const LAST of ['three', 'four']) {
    succeeded(await app.run([], { ...AUTO, LAST, ...(await cachingVendor()).env }))
    succeeded(await app.run([`--outputFile.quickstarted=${LAST}.json`], { ...REPLAY, LAST }))
  }
  const { stdout } = succeeded(await app.cli('diff', 'three.json', 'four.json', '--fail-on-regression'))
  expect(stdout).toContain('cold cache')
})
