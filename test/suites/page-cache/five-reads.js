import { expect, test } from 'vitest'
import { VENDOR } from './client.js'

const PAGES = [['/page'], ['/missing'], ['/fresh'], ['/signed?token=secret'], ['/private', { authorization: 'secret' }]]

test('reads', { meta: { quickstarted: { repeat: 5 } } }, async () => {
  for (const [path, headers] of PAGES) {
    const response = await fetch(VENDOR + path, { headers })
    expect([response.url, await response.text()]).toEqual([VENDOR + path, `é ${path}`])
  }
})
