import { connect } from 'node:http2'
import { text } from 'node:stream/consumers'
import { afterAll, test } from 'vitest'
import { startApp } from './app.js'

const session = connect(await startApp(true))
afterAll(() => session.close())

function send(path, prompt) {
  const body = JSON.stringify({ model: 'gpt-5', messages: [prompt] })
  return text(session.request({ ':method': 'POST', ':path': path }).end(body))
}

test.concurrent.for(['a', 'b', 'c'])('%s', (name) => Promise.all([send('/ask', name), send('/api/chat', name)]))
