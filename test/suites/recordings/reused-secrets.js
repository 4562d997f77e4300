import { expect, test } from 'vitest'

// Each tool result holds one secret, which the model then uses by itself.
const RESULTS = {
  cookie: 'HTTP/1.1 200 OK\nSet-Cookie: theme=dark; Path=/\nSet-Cookie: sid=Ck1Zx9Kp44qqAb77; HttpOnly',
  snapshot: '- textbox "Password" [ref=e5]: Ck2Zx9Kp44qqAb77',
  table: '│ email │ password │\n├───────┼──────────┤\n│ a@b.c │ Ck3Zx9Kp44qqAb77 │',
  bold: '- **Password:** Ck4Zx9Kp44qqAb77',
}

test.for(Object.keys(RESULTS))('%s', async (name) => {
  const messages = [{ role: 'tool', tool_call_id: 'c', content: RESULTS[name] }]
  const ask = async () => {
    const request = { method: 'POST', body: JSON.stringify({ model: 'gpt-5', messages }) }
    return (await (await fetch(`${process.env.VENDOR}/v1/chat/completions`, request)).json()).choices[0].message
  }
  const answer = await ask()
  expect(answer.content).toBe(`Use ${/Ck\w+/.exec(RESULTS[name])} with theme=dark`)
  messages.push(answer, { role: 'user', content: 'Again' })
  expect((await ask()).content).toBe(answer.content)
})
