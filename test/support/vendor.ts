import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { brotliCompressSync, gzipSync } from 'node:zlib'
import { onTestFinished } from 'vitest'
import { FORMATS } from './answers.js'

export async function listen(server, scheme = 'http') {
  const sockets = new Set()
  server.on('connection', (socket) => sockets.add(socket))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const close = () => {
    server.close()
    for (const socket of sockets) socket.destroy()
  }
  onTestFinished(close)
  return { url: `${scheme}://127.0.0.1:${server.address().port}`, close, connections: () => sockets.size }
}

/**
 * A loopback vendor that keeps a bill. Every call uses different counts, unless `script` says otherwise.
 * Words in the path choose how it behaves, as in `/hang/v1/messages`.
 */
export async function vendor(script = () => ({})) {
  const bill = []
  const requests = []
  const dropped = []

  async function handle(request, response) {
    const raw = await text(request).catch(() => '')
    const path = decodeURIComponent(request.url.split('?')[0])
    const has = (word) => path.includes(`/${word}/`)
    requests.push({ path, raw, headers: request.headers })
    const [, format, absent] = FORMATS.find(([route]) => route.test(path)) ?? []
    if (!format || !raw) return response.writeHead(404).end()

    const body = JSON.parse(raw)
    const id = bill.length + 1
    const call = {
      id,
      body,
      path,
      model: body.model ?? /models?\/(.+)[:/]\w[\w-]*$/.exec(path)?.[1],
      stream: body.stream || /stream/.test(path),
      text: `answer ${id}`,
      tokens: { input: 100 + id, output: 10 + id, cache_write: 3, cache_read: 40, ...absent },
      status: Number(/\/(\d{3})\//.exec(path)?.[1] ?? 200),
    }
    Object.assign(call, script(call))
    if (call.status !== 200) {
      const error = { type: 'error', message: `Rejected the key ${request.headers.authorization}` }
      return response.writeHead(call.status, { 'content-type': 'application/json' }).end(JSON.stringify({ error }))
    }

    bill.push(call)
    response.on('close', () => response.writableEnded || dropped.push(id))
    if (has('hang') || call.hang) return
    if (has('reset') || call.reset) return request.socket.destroy()
    if (has('slow')) await sleep(300)
    const answer = format(call)
    const type = !Array.isArray(answer)
      ? 'application/json'
      : Buffer.isBuffer(answer[0])
        ? 'application/vnd.amazon.eventstream'
        : 'text/event-stream'
    const parts = Array.isArray(answer) ? answer : [JSON.stringify(answer)]
    response.setHeader('content-type', type)
    response.setHeader('set-cookie', 'session=vendor-cookie-value')
    if (has('gzip')) return response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(parts.join('')))
    if (has('br')) return response.writeHead(200, { 'content-encoding': 'br' }).end(brotliCompressSync(parts.join('')))
    if (has('stall')) return response.write(parts[0])
    if (has('break')) return response.write(parts[0], () => setTimeout(() => request.socket.destroy(), 50))
    for (const part of parts) response.write(part)
    response.end()
  }

  const server = await listen(createServer(handle))
  return { ...server, bill, requests, dropped, handle, env: { VENDOR: server.url } }
}
