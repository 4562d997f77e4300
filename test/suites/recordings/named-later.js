import { expect, test, vi } from 'vitest'

const [FIRST, SECOND] = ['Xk9mP2vL8qRw', 'Zt4nB7cD1sHy']

async function ask(...contents) {
  const messages = contents.map((content) => ({ role: 'user', content }))
  const request = { method: 'POST', body: JSON.stringify({ model: 'gpt-5', messages }) }
  return (await (await fetch(`${process.env.VENDOR}/v1/chat/completions`, request)).json()).choices[0].message.content
}

test('by a later message', async () => {
  await ask(`It was ${FIRST}`)
  expect(await ask(`It was ${FIRST}`, `A_PASSWORD=${SECOND}\nB_PASSWORD=${FIRST}`)).toBe(`A is ${SECOND}`)
})

test('by a variable that is set later', async () => {
  await ask(`A_PASSWORD=${SECOND}`, `It is ${FIRST}`)
  vi.stubEnv('SHOP_TOKEN', FIRST)
  expect(await ask(`A_PASSWORD=${SECOND}`, `It is ${FIRST}`, 'Again')).toBe(`A is ${SECOND}`)
})
