import { describe, expect, test } from 'vitest'
import { project, shared, succeeded, suite } from '../support/project.js'
import { vendor } from '../support/vendor.js'

const figures = ({ totals, models, tests, outside_tests, models_without_pricing, run }) => [
  [
    totals,
    models,
    outside_tests.map(({ file, totals }) => [file, totals]),
    models_without_pricing,
    run.filtered,
    run.tests_run,
  ],
  tests.map(({ id, totals }) => [id, totals]),
]

describe('two shards', () => {
  const asBlob = (shard) => [`--shard=${shard}/2`, '--reporter=blob', `--outputFile.blob=blobs/${shard}.json`]
  const run = shared(async () => {
    const server = await vendor(() => ({ tokens: { input: 333, output: 77, cache_read: 11, cache_write: 0 } }))
    const source = suite('shards/hook-child-and-sides.js')
    const app = project({ 'a.test.js': source, 'b.test.js': source, 'c.test.js': source }, server.env)
    const whole = succeeded(await app.run()).evidence
    for (const shard of [1, 2]) succeeded(await app.run([...asBlob(shard), `--outputFile.quickstarted=${shard}.json`]))
    const fromBlobs = succeeded(await app.run(['--merge-reports=blobs'])).evidence
    const billed = server.bill.length

    await app.vitest(asBlob(2))
    return { app, whole, fromBlobs, billed, halfMetered: await app.run(['--merge-reports=blobs']) }
  })

  test('are each marked as filtered', async () => {
    const { app } = await run()
    expect(['1.json', '2.json'].map((name) => app.evidence(name).run.filtered)).toEqual([true, true])
  })

  test('give the totals of one run by blob reports', async () => {
    const { whole, fromBlobs } = await run()
    expect(fromBlobs.run.merged_from).toHaveLength(2)
    expect(figures(fromBlobs)).toEqual(figures(whole))
  })

  test('give the totals of one run by merge, though one is named twice', async () => {
    const { app, whole } = await run()
    const { stdout } = succeeded(await app.cli('merge', '1.json', '2.json', './1.json', '--json'))
    expect(figures(JSON.parse(stdout))).toEqual(figures(whole))
  })

  test('and their merging cost as much as one run', async () => {
    expect((await run()).billed).toBe(18 + 18)
  })

  test('of which one ran without the reporter get a warning, and count as unmetered', async () => {
    const { whole, halfMetered } = await run()
    expect(halfMetered.stdout).toContain('ran without quickstarted')
    expect([whole, halfMetered.evidence].map(({ totals }) => totals.unmetered)).toEqual([undefined, 1])
  })
})
