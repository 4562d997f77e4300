import { once } from 'node:events'
import { request } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import cases from './cases.json'
import { VENDOR } from './client.js'

for (const [at, { path, chunks }] of cases.entries()) {
  test(`case ${at}`, async () => {
    const options = { method: 'POST', headers: { case: at }, body: '{"model":"m"}' }
    const fetched = await fetch(VENDOR + path, options)
    const [requested] = await once(request(VENDOR + path, options).end(options.body), 'response')
    for (const body of [fetched.body, requested]) expect((await buffer(body)).toString('hex')).toBe(chunks.join(''))
  })
}
