// Registers the tests of the mishap that the environment names.
import { afterEach, expect, test } from 'vitest'
import { ask, sleep } from './client.js'

const hang = () => ask('hi', { how: 'hang' })

async function askAndThrow() {
  await ask()
  throw new Error('no')
}

let attempts = 0

const MISHAPS = {
  'a throw'() {
    test('a', askAndThrow)
  },
  'a timeout'() {
    test('a', { timeout: 1000 }, async () => {
      await ask()
      await hang()
    })
  },
  retry() {
    test('a', { retry: 3 }, async () => {
      await ask()
      expect(++attempts).toBe(3)
    })
  },
  'retry after a timeout'() {
    test('a', { retry: 1, timeout: 1000 }, () => (++attempts === 1 ? hang() : ask()))
  },
  repeats() {
    test('a', { repeats: 2 }, () => ask())
  },
  'a failing hook'() {
    afterEach(askAndThrow)
    test('a', () => ask())
  },
  'a failing import': askAndThrow,
  'a call that outlives its test'() {
    test('a', () => void sleep(50).then(() => ask()))
    test('b', () => sleep(1000))
  },
  'a call that outlives its file'() {
    test('a', async () => {
      void hang()
      await sleep(500)
    })
  },
  'a killed worker'() {
    test('a', async () => {
      await ask()
      void hang()
      await sleep(500)
      process.kill(process.pid, 'SIGKILL')
    })
  },
}

await MISHAPS[process.env.MISHAP]()
