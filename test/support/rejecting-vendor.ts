import { createServer } from 'node:http'
import { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { listen, vendor } from './vendor.js'

/**
 * A vendor behind a gate. `decide(prompt, timesAsked)` can turn a request down with `{ status, headers, body }`, or
 * delay it with `{ wait }`.
 */
export async function rejectingVendor(decide, script = undefined) {
  const inner = await vendor(script)
  const asked = new Map()
  const rejected = []
  const { url } = await listen(
    createServer(async (request, response) => {
      const raw = await text(request).catch(() => '')
      if (!raw) return response.writeHead(404).end()
      const prompt = JSON.parse(raw).messages.at(-1).content
      asked.set(prompt, (asked.get(prompt) ?? 0) + 1)
      const { status, headers, body = { error: { message: 'No' } }, wait } = decide(prompt, asked.get(prompt)) ?? {}
      if (wait) await sleep(wait)
      if (!status) {
        const { url, headers, socket } = request
        return inner.handle(Object.assign(Readable.from([raw]), { url, headers, socket }), response)
      }
      rejected.push(prompt)
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body))
    }),
  )
  return { bill: inner.bill, rejected, env: { VENDOR: url } }
}
