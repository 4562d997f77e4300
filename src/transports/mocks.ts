import type { Socket } from 'node:net'

// How to tell msw and nock from the network. Both are built on https://github.com/mswjs/interceptors.

const INTERCEPTOR = Symbol.for('fetch-interceptor')

/** Later versions register under a known symbol. Earlier ones mark their `fetch` with one of their own. */
export function isMockedFetch(fetch: object): boolean {
  if ((globalThis as { [INTERCEPTOR]?: unknown })[INTERCEPTOR]) return true
  return Object.getOwnPropertySymbols(fetch).some(({ description }) => description === 'isPatchedModule')
}

/** Whether msw's `bypass()` made the request. See its src/utils/bypass.ts. */
export const isBypass = (request: Request | undefined): boolean =>
  request?.headers?.get?.('accept')?.includes('msw/passthrough') === true

/** In msw 2.2 and before, the request itself was the mock. */
export const isMockedRequest = (request: object): boolean =>
  'responseType' in request && request.responseType === 'mock'

/** Up to version 0.41: see src/interceptors/ClientRequest/MockHttpSocket.ts. It reads no byte even when it passes one on. */
interface MockHttpSocket {
  socketState?: string
  responseType?: string
}

/** Later versions lend their socket the handle of the real one: see src/interceptors/net/socket-controller.ts. */
const connectionBehind = (socket: Socket): unknown => (socket as { _handle?: unknown })._handle

/**
 * Call it as a request is sent. Once the answer has begun, the function that it gives says whether that is a mock's:
 * a mock hands over an answer without the connection having read a byte.
 */
export function watchForMock(socket: Socket | undefined): () => boolean {
  // Bun's sockets count no bytes.
  if (!socket || process.versions.bun) return () => false
  const { bytesRead } = socket
  const connection = connectionBehind(socket)
  return () => {
    const { socketState, responseType } = socket as MockHttpSocket
    const state = socketState ?? responseType
    if (state !== undefined) return state === 'mock'
    // A kept-alive socket has read earlier answers, and a mock can put another connection behind it.
    return socket.bytesRead === 0 || (socket.bytesRead === bytesRead && connectionBehind(socket) === connection)
  }
}
