import { connect } from 'node:http2'
import { text } from 'node:stream/consumers'
import { test } from 'vitest'

test('a', async () => {
  const session = connect(process.env.VENDOR_HTTP2)
  for (const path of ['/v1beta/models/gemini-3:generateContent', '/v1/chat/completions'])
    await text(session.request({ ':method': 'POST', ':path': path }).end('{"model":"gpt-5"}'))
  session.close()
})
