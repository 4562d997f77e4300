import { once } from 'node:events'
import { connect } from 'node:http2'
import { text } from 'node:stream/consumers'
import { test } from 'vitest'

test('a', async () => {
  const session = connect(process.env.VENDOR_HTTP2)
  await once(session, 'remoteSettings')
  const send = () =>
    text(session.request({ ':method': 'POST', ':path': '/v1/chat/completions' }).end('{"model":"gpt-5"}'))
  await Promise.allSettled(Array.from({ length: 200 }, send))
  session.close()
})
