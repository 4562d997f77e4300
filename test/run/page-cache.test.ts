import { readdirSync, readFileSync, truncateSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { PageCache } from '../../src/replay/page-cache.js'
import { project, projectOf, shared, succeeded } from '../support/project.js'
import { listen } from '../support/vendor.js'

describe('five repetitions', () => {
  const runs = shared(async () => {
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
    const app = projectOf('page-cache/five-reads.js', { VENDOR: site.url })
    const run = async (env) => {
      fetched = {}
      const { stdout } = succeeded(await app.run([], env))
      return { stdout, fetched }
    }
    const cache = { QUICKSTARTED_CACHE_DIR: 'pages' }
    return { first: await run(cache), second: await run(cache), uncached: await run({}) }
  })

  test('fetch a page once', async () => {
    const { fetched, stdout } = (await runs()).first
    expect(fetched['/page']).toBe(1)
    expect(stdout).toContain('fetch cache: 4 hits')
  })

  test.for([
    ['an error', '/missing'],
    ['a page marked no-store', '/fresh'],
    ['an address with a token', '/signed?token=secret'],
    ['a request with credentials', '/private'],
  ])('never keep %s', async ([, path]) => {
    expect((await runs()).first.fetched[path]).toBe(5)
  })

  test('find the page from the run before', async () => {
    expect((await runs()).second.stdout).toContain('fetch cache: 5 hits')
  })

  test('fetch it each time if no cache is asked for', async () => {
    expect((await runs()).uncached.fetched['/page']).toBe(5)
  })
})

/** A site that answers with the count of its requests, and a cache that fetches from it. */
async function cachedSite(answer) {
  let requests = 0
  const site = await listen(createServer((request, response) => answer(response, ++requests, request)))
  const folder = project().path('pages')
  const cache = new PageCache(folder, { journal: { add() {} } })
  const get = (path = '/') => cache.fetch(site.url + path, undefined, undefined, () => fetch(site.url + path))
  const files = () => readdirSync(folder).map((name) => join(folder, name))
  return { get, files, text: async (path?) => (await get(path)).text(), requests: () => requests }
}

test.for([
  ['application/json', 'no-cache', '2'],
  ['application/json', 'max-age=0', '2'],
  ['application/problem+json', '', '2'],
  ['text/plain', 'no-cache', '2'],
  ['application/json', 'max-age=600', '1'],
  ['text/html', 'public, max-age=0, must-revalidate', '1'],
  ['text/markdown', 'private, max-age=0', '1'],
])('the second read of %s with "%s" gives answer %s', async ([type, control, second]) => {
  const site = await cachedSite((response, count) =>
    response.writeHead(200, { 'content-type': type, 'cache-control': control }).end(String(count)),
  )
  expect([await site.text(), await site.text()]).toEqual(['1', second])
})

test('a page expires', async () => {
  const site = await cachedSite((response, count) =>
    response.writeHead(200, { 'content-type': 'application/json', 'cache-control': 'max-age=1' }).end(String(count)),
  )
  await site.text()
  await sleep(1100)
  expect(await site.text()).toBe('2')
})

test('a body that is never read is kept all the same, so its repeats have nothing to wait for', async () => {
  const site = await cachedSite((response) => response.end('x'.repeat(1e6)))
  await site.get()
  await site.get()
  expect([(await site.text()).length, site.requests()]).toEqual([1e6, 1])
})

test('a body that is cancelled or damaged is fetched again', async () => {
  const site = await cachedSite((response, count) => (count === 1 ? response.write('half') : response.end('whole')))
  await (await site.get()).body.cancel()
  expect(await site.text()).toBe('whole')
  truncateSync(site.files()[0], 40)
  expect([await site.text(), site.requests()]).toEqual(['whole', 3])
})

test('no address is on disk, though a redirect, the headers and the page repeat it', async () => {
  const site = await cachedSite((response, _, { url }) => {
    if (url.startsWith('/share')) response.writeHead(302, { location: '/file/hush-2' }).end()
    else response.writeHead(200, { link: `<${url}>` }).end(url)
  })
  await site.text('/share/hush-1')
  await site.text('/callback?code=hush-3')
  const again = await site.get('/share/hush-1')
  expect([again.url, again.redirected, site.requests()]).toEqual([expect.stringMatching(/file\/hush-2$/), true, 3])
  expect(site.files().map((path) => readFileSync(path, 'latin1'))).toEqual([expect.not.stringMatching(/hush|127\.0/)])
})
