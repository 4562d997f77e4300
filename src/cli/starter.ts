import { STARTER_MODEL } from '../pricing/names.js'

export const STARTER_FILE = 'quickstarted.test.ts'

export const STARTER_RATES = { input: 2, output: 8 }

export const STARTER_TEST = `import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { ab } from 'quickstarted/test'
import { afterAll, beforeAll, expect, test } from 'vitest'

// A stand-in for a vendor, so that this file passes offline. Replace \`ask\` with your own agent,
// or delete the file: until then, its made-up calls count in every run's cost.
const vendor = createServer(async (request, response) => {
  let body = ''
  for await (const chunk of request) body += chunk
  response.setHeader('content-type', 'application/json')
  response.end(
    JSON.stringify({
      model: '${STARTER_MODEL}',
      choices: [{ message: { role: 'assistant', content: 'You can return it within 30 days.' } }],
      usage: { prompt_tokens: 4 * body.length, completion_tokens: 90 },
    }),
  )
})
beforeAll(() => new Promise<void>((resolve) => vendor.listen(0, '127.0.0.1', resolve)))
afterAll(() => void vendor.close())

async function ask(question: string): Promise<string> {
  const { port } = vendor.address() as AddressInfo
  const response = await fetch(\`http://127.0.0.1:\${port}/v1/chat/completions\`, {
    method: 'POST',
    body: JSON.stringify({ model: '${STARTER_MODEL}', messages: [{ role: 'user', content: question }] }),
  })
  const { choices } = (await response.json()) as { choices: [{ message: { content: string } }] }
  return choices[0].message.content
}

test('answers a refund question', async () => {
  expect(await ask('Can I return this?')).toContain('30 days')
})

ab(
  'refund prompt',
  { sides: { terse: 'Returns?', polite: 'Could you please tell me about your returns policy?' }, repeat: 4 },
  async (prompt) => {
    expect(await ask(prompt)).toContain('30 days')
  },
)
`
