import { test } from 'vitest'

for (let n = 0; n < 10_000; n++) {
  test(`t${n}`, ({ usage }) => usage.record({ model: `m${n % 500}`, input: n, output: 1 }))
}
