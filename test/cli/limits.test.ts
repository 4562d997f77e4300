import { truncateSync } from 'node:fs'
import { expect, test } from 'vitest'
import { call, execution, rawTest, saved } from '../support/evidence.js'
import { project, succeeded } from '../support/project.js'

const MIB = 1024 * 1024
const LATEST = '.quickstarted/evidence.json'

const nested = (depth) => (depth === 0 ? [] : [{ name: 'child', records: [call(10)], children: nested(depth - 1) }])
const withChildren = (depth) =>
  project({ [LATEST]: saved([rawTest('a', [execution([], { children: nested(depth) })])]) })

const READERS = [
  [['show', 'a']],
  [['explain']],
  [['diff', LATEST, LATEST]],
  [['merge', LATEST]],
  [['report', '--format=otlp']],
  [['report', '--format=csv']],
]

test.for(READERS)('%j reads children that are 100 deep', async ([args]) => {
  succeeded(await withChildren(100).cli(...args))
})

test('children that are 101 deep are refused', async () => {
  expect(await withChildren(101).cli('show')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('nested deeper than the limit of 100'),
  })
})

test('merge refuses files that are together too large to be read again', async () => {
  const app = project({ 'a.json': '', 'b.json': '' })
  for (const name of ['a.json', 'b.json']) truncateSync(app.path(name), 251 * MIB)
  expect(await app.cli('merge', 'a.json', 'b.json')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('together the files are larger than the limit of 500 MiB'),
  })
})
