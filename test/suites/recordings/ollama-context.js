import { Ollama } from 'ollama'
import { expect, test } from 'vitest'

const ollama = new Ollama({ host: process.env.VENDOR })
const SECRET = 'Here is my file. DB_PASSWORD=Xq9mPzvL8jR4'

async function ask(prompt, context) {
  let last
  for await (const part of await ollama.generate({ model: 'gpt-5', prompt, context, stream: true })) last = part
  return last
}

test('the first turn has a secret', async () => {
  await ask('Go on', (await ask(SECRET)).context)
})

test('a later turn has one, and the first is taken up again', async () => {
  const { context } = await ask('Hello')
  await ask('Go on', (await ask(SECRET, context)).context)
  await ask('Start again', context)
})

test('only the end of the context is sent back', async () => {
  await ask('Go on', (await ask(SECRET)).context.slice(-30))
})

test('the context is saved without the rest of its event', async ({ usage }) => {
  const { response, context } = await ask(SECRET)
  usage.output({ response, context })
})

test("a context of the test's own", ({ usage }) => {
  usage.output({ done: true, context: ['Returns take 30 days'] })
})

test('an assertion fails on the whole answer', async () => {
  expect(await ask(SECRET)).toEqual({})
})
