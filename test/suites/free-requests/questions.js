import { execFileSync } from 'node:child_process'
import { captureFetch } from 'quickstarted/test'
import { expect, test } from 'vitest'

const { VENDOR } = process.env
const INPUT = 'rude'
const request = () => ({
  method: 'POST',
  headers: { authorization: `Bearer ${process.env.OPENAI_API_KEY}` },
  body: JSON.stringify({ model: 'gpt-5', input: INPUT }),
})

async function check(response) {
  const answer = await response.json()
  if (!response.ok) throw new Error(answer.error.message)
  expect(answer).toEqual({ about: INPUT })
}

test.for(['/v1/moderations', '/v1/messages/count_tokens?beta=true', '/v1beta/models/m:countTokens'])(
  '%s',
  async (path) => {
    await check(await fetch(VENDOR + path, request()))
  },
)

test('as a Request, through two wrappers', async () => {
  await check(await captureFetch((...args) => fetch(...args))(new Request(`${VENDOR}/v1/moderations`, request())))
})

test('in a child', () => {
  const source = `fetch('${VENDOR}/v1/moderations', ${JSON.stringify(request())}).then((r) => r.text()).then(console.log)`
  expect(execFileSync(process.execPath, ['-e', source], { encoding: 'utf8' })).toContain('"about"')
})
