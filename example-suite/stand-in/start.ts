import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import type { TestProject } from 'vitest/node'
import { answer } from './script.js'

declare module 'vitest' {
  interface ProvidedContext {
    /** `null` when the suite talks to the real vendors. */
    standInUrl: string | null
  }
}

/** Starts a scripted server in the vendors' place, unless the run opts in to the real ones or replays. */
export default async function start(project: TestProject) {
  if (process.env.EXAMPLE_USE_REAL_VENDORS === '1') return project.provide('standInUrl', null)

  const server = createServer(async (request, response) => {
    const reply = answer(request.url ?? '', await json(request))
    response.setHeader('content-type', Array.isArray(reply) ? 'text/event-stream' : 'application/json')
    response.end(Array.isArray(reply) ? reply.join('') : JSON.stringify(reply))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  project.provide('standInUrl', `http://127.0.0.1:${(server.address() as AddressInfo).port}`)
  // Replay needs no server, and this shows it.
  if (process.env.QUICKSTARTED_MODE === 'replay') server.close()
  return () => void server.close()
}
