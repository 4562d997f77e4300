import { readdirSync } from 'node:fs'
import { createServer } from 'node:http'
import { expect, test } from 'vitest'
import { project, succeeded, tests } from '../support/project.js'
import { listen } from '../support/vendor.js'

test('five repetitions fetch a page once, and what must not be kept is not', async () => {
  let fetched = {}
  const site = await listen(
    createServer(({ url }, response) => {
      fetched[url] = (fetched[url] ?? 0) + 1
      response.writeHead(
        url === '/missing' ? 404 : 200,
        url === '/fresh' ? { 'cache-control': 'no-store' } : { 'set-cookie': 'secret' },
      )
      response.end(`é ${url}`)
    }),
  )
  const source = `test('reads', { meta: { quickstarted: { repeat: 5 } } }, async () => {
    for (const [path, headers] of [['/page'], ['/missing'], ['/fresh'], ['/signed?token=secret'], ['/private', { authorization: 'secret' }]]) {
      const response = await fetch(VENDOR + path, { headers })
      expect([response.url, await response.text()]).toEqual([VENDOR + path, 'é ' + path])
    }
  })`
  const app = project({ 'a.test.js': tests(source) }, { VENDOR: site.url })
  const run = async (env = { QUICKSTARTED_CACHE_DIR: 'pages' }) => {
    fetched = {}
    return succeeded(await app.run([], env)).stdout
  }
  expect(await run()).toContain('fetch cache: 4 hits')
  expect(fetched).toEqual({ '/page': 1, '/missing': 5, '/fresh': 5, '/signed?token=secret': 5, '/private': 5 })
  const entry = `pages/${readdirSync(app.path('pages')).find((name) => name.endsWith('.page'))}`
  expect(app.read(entry)).not.toContain('secret')
  expect(await run()).toContain('fetch cache: 5 hits')
  app.write({ [entry]: app.read(entry).replace(/"saved_at":[\d.]+/, `"saved_at":${Date.now() - 25 * 3600_000}`) })
  expect(await run()).toContain('fetch cache: 4 hits')
  await run({})
  expect(fetched['/page']).toBe(5)
})
