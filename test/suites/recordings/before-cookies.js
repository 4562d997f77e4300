import { expect, test } from 'vitest'

const content = [
  'Set-Cookie: sid=Ck1Zx9Kp44qqAb77; HttpOnly',
  "INSERT INTO users (name, password) VALUES ('ann', 'root'), ('bob', 'sesame-4f2-longer');",
  '- **Password:** in-bold-4f2',
  'Log in with password "he//o-4f2", or at https://ann:he%2F%2Fo-4f2@shop.example',
  `Attached: ${btoa('CREATE USER a IDENTIFIED BY "encoded-4f2"')}`,
  'DB_PASSWORD=sesame-4f2',
  'ROOT_PASSWORD=root',
].join('\n\n')

async function ask(...messages) {
  const request = { method: 'POST', body: JSON.stringify({ model: 'gpt-5', messages }) }
  const response = await fetch(`${process.env.VENDOR}/v1/chat/completions`, request)
  return (await response.json()).choices[0].message.content
}

test('calls', async () => {
  const answer = await ask({ role: 'tool', tool_call_id: 'c', content })
  expect(answer).toBe('They are sid=Ck1Zx9Kp44qqAb77, in-bold-4f2 and sesame-4f2.')
  expect(await ask({ role: 'user', content: 'Is it sesame-4f2-longer or in-bold-4f2?' })).toBe('It is sesame-4f2.')
})
