import { ab } from 'quickstarted/test'
import { test } from 'vitest'

const DEPTH = 100
const calls = Number(process.env.CALLS)

const upTo = (count) => Array.from({ length: count }, (_, n) => n)
const call = (n, model = 'gpt-5') => ({ model, input: 100 + (n % 97), output: 20, cache_read: 0 })

function eachTest(count, body) {
  for (const n of upTo(count)) test(`case ${n}`, { timeout: 0 }, ({ usage }) => body(usage, n))
}

function nest(usage, depth) {
  usage.record(call(depth))
  if (depth > 1) return usage.child(`level ${depth}`, (child) => nest(child, depth - 1))
}

// Each makes the same number of calls.
const SHAPES = {
  'one test': () =>
    eachTest(1, (usage) => {
      for (const n of upTo(calls)) usage.record(call(n))
    }),
  'a model for each test': () => eachTest(calls, (usage, n) => usage.record(call(n, `model-${n}`))),
  'one ab': () => {
    const cases = upTo(calls / 4).map((n) => ({ name: `question ${n}`, n }))
    ab('case 0', { sides: { a: 1, b: 2, c: 3, d: 4 }, cases }, (side, { input, usage }) => {
      usage.record(call(input.n))
      usage.score('quality', ((side * input.n) % 11) / 10)
    })
  },
  'children 100 deep': () => eachTest(calls / DEPTH, (usage) => nest(usage, DEPTH)),
}

SHAPES[process.env.SHAPE]()
