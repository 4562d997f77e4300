import { describe, expect, test } from 'vitest'
import { config, projectOf, shared, succeeded, suite } from '../support/project.js'
import { copyRecordings, filesIn, RECORD, REPLAY } from '../support/recordings.js'
import { vendor } from '../support/vendor.js'

const named = (app) => Object.keys(filesIn(app)).map((path) => path.replace(/-[\da-f]{10}/g, ''))

const recorded = shared(async () => {
  const files = { 'b.test.js': suite('general/one-call.js'), '__recordings__/other-tool/recording.json': '{}' }
  const app = projectOf('recordings/as-recorded.js', (await vendor()).env, files)
  succeeded(await app.run([], RECORD))
  return app
})

/** A suite that has lost a file, a test and a case since it was recorded, and skips a test. */
async function editedSuite() {
  const server = await vendor()
  const app = projectOf('recordings/as-edited.js', server.env)
  copyRecordings(await recorded(), app)
  return { app, server }
}

describe('without --prune', () => {
  const listed = shared(async () => {
    const { app, server } = await editedSuite()
    const before = filesIn(app)
    const { stdout } = succeeded(await app.cli('recordings'))
    return { app, server, before, stdout }
  })

  test('it lists ages and sizes, and what is gone', async () => {
    const { stdout } = await listed()
    expect(stdout).toMatch(
      /6 recordings, \d+ kB.*In use: 3.*> stays +today +\d kB.*is gone.*: 3 recordings.*> e \[x\]/s,
    )
  })

  test('it deletes nothing', async () => {
    const { app, before } = await listed()
    expect(filesIn(app)).toEqual(before)
  })

  test('it makes no call', async () => {
    expect((await listed()).server.requests).toEqual([])
  })
})

test('--prune deletes just what is gone', async () => {
  const { app } = await editedSuite()
  succeeded(await app.cli('recordings', '--prune'))
  expect(named(app)).toEqual([
    'a.test.js/e/y.json',
    'a.test.js/outside-tests.json',
    'a.test.js/stays.json',
    'other-tool/recording.json',
  ])
  succeeded(await app.run([], REPLAY))
})

test('--prune deletes nothing while any file cannot be collected', async () => {
  const { app } = await editedSuite()
  const before = filesIn(app)
  app.write({ 'c.test.js': suite('recordings/missing-import.js') })
  expect(await app.cli('recordings', '--prune')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('c.test.js'),
  })
  expect(filesIn(app)).toEqual(before)
})

test('--prune keeps the recordings of a file that this configuration leaves out', async () => {
  const { app } = await editedSuite()
  app.write({
    'c.test.js': suite('general/no-call.js'),
    'only-c.js': config({ include: ['c.test.js'] }),
  })
  const { pruned } = JSON.parse(
    succeeded(await app.cli('recordings', '--prune', '--config', 'only-c.js', '--json')).stdout,
  )
  expect(pruned).toEqual([expect.stringContaining('b.test.js')])
})

test('--prune keeps the cases of an experiment that is skipped for want of its dataset', async () => {
  const { app } = await editedSuite()
  app.write({ 'a.test.js': suite('recordings/skipped-experiment.js') })
  succeeded(await app.cli('recordings', '--prune'))
  expect(named(app).filter((path) => path.includes('/e/'))).toHaveLength(2)
})
