// `fetch` reads its arguments at once, so a caller may change them for its next call.
import { test } from 'vitest'
import { VENDOR } from './client.js'

const USERS = ['a', 'b', 'c']
const bodyOf = (user) => JSON.stringify({ model: 'gpt-5', user })

function sendAll(setBody) {
  const url = new URL(VENDOR)
  const init = { method: 'POST', headers: {} }
  const answers = USERS.map((user) => {
    url.pathname = `/${user}/v1/chat/completions`
    init.headers['x-user'] = user
    setBody(init, bodyOf(user))
    return fetch(url, init)
  })
  return Promise.all(answers.map(async (answer) => (await answer).json()))
}

test('text', () => sendAll((init, body) => Object.assign(init, { body })))

test('one buffer', () => {
  const buffer = Buffer.from(bodyOf('?'))
  return sendAll((init, body) => Object.assign(init, { body: buffer.fill(body) }))
})
