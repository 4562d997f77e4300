import { expect, test } from 'vitest'

const typed = (text) => ({ element: 'Password textbox', ref: 'e5', text })
const called = (input) => ({ role: 'assistant', tool_calls: [{ id: 'c', function: { name: 'a', arguments: input } }] })
const field = (value) => ({ name: 'Password field', type: 'textbox', ref: 'e5', value })

// Each message holds one secret, which the model then types.
const MESSAGES = {
  typed: called(JSON.stringify(typed('Ck1Zx9Kp44'))),
  'typed, as an object': called(typed('Ck2Zx9Kp44')),
  form: called(JSON.stringify({ fields: [field('Ck3Zx9Kp44')] })),
  below: { role: 'user', content: 'Log in as bob. The password is:\n\nCk4Zx9Kp44\n\nThen buy a teapot.' },
  login: { role: 'user', content: 'Log in as bob / Ck6Zx9Kp44, and buy a teapot.' },
  cookies: { role: 'tool', tool_call_id: 'c', content: '{"cookies": {"theme": "dark", "remember": "Ck5Zx9Kp44"}}' },
}

async function ask(messages, stream) {
  const request = { method: 'POST', body: JSON.stringify({ model: 'gpt-5', messages, stream }) }
  return (await fetch(`${process.env.VENDOR}/v1/chat/completions`, request)).text()
}

test.for(Object.keys(MESSAGES))('%s', async (name) => {
  const [secret] = /Ck\w+/.exec(JSON.stringify(MESSAGES[name]))
  expect(await ask([MESSAGES[name]], true)).toContain(secret)
  expect(await ask([MESSAGES[name], called(JSON.stringify(typed(secret)))], false)).toContain(secret)
  expect(await ask([{ role: 'user', content: `Was ${secret} right?` }], true)).toContain(secret)
})
