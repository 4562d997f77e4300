import { HttpResponse, http } from 'msw'
import { setupServer } from 'msw/node'
import { beforeAll, expect, test } from 'vitest'

const { VENDOR } = process.env
const statuses = []

beforeAll(() =>
  setupServer(http.post(`${VENDOR}/*`, () => new HttpResponse('own', { status: statuses.shift() }))).listen(),
)

test.for(['/v1/moderations', '/v1/conversations', '/v1/files'])('%s', async (path) => {
  const request = { method: 'POST', headers: { authorization: `Bearer ${process.env.OPENAI_API_KEY}` }, body: '{}' }
  statuses.push(200, 401)
  expect((await fetch(VENDOR + path, request)).status).toBe(200)
  expect(await (await fetch(VENDOR + path, request)).text()).toBe('own')
  expect(statuses).toEqual([])
})
