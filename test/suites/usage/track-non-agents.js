import { expect, test } from 'vitest'

test('a', ({ usage }) => {
  const generator = (async function* () {})()
  for (const other of [generator, new ReadableStream(), process.stdin, Promise.resolve()]) {
    expect(() => usage.track(other)).toThrow('expected a Claude Agent SDK query')
  }
})
