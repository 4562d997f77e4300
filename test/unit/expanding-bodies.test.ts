import { gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { decompress } from '../../src/wire/decompress.js'

const MIB = 1024 * 1024
const expandingTo = (mebibytes) => Buffer.concat(Array(mebibytes).fill(gzipSync(Buffer.alloc(MIB))))

test('a body that expands to 128 MiB is read', () => {
  expect(decompress(expandingTo(128), 'gzip')?.length).toBe(128 * MIB)
})

test.for([129, 8000])('a body that would expand to %i MiB is given up', (mebibytes) => {
  expect(decompress(expandingTo(mebibytes), 'gzip')).toBeUndefined()
})
