import type { ChildProcess } from 'node:child_process'
import type { ClientRequest } from 'node:http'
import type { ClientHttp2Session } from 'node:http2'
import type { Server } from 'node:net'
import { keepScopesIn } from '../context/queues.js'
import { meterTerminals, type TerminalLibrary } from '../processes/terminals.js'
import { startMeteredThread } from '../processes/threads.js'
import type { Capture } from '../transports/capture.js'
import { capturedFetch } from '../transports/fetch/fetch.js'
import type { Watchers } from '../transports/hooks.js'
import { Http1Transport } from '../transports/http1/http1.js'
import { watchHttp2Session } from '../transports/http2/http2.js'
import { SocketTransport } from '../transports/sockets/sockets.js'
import { UndiciTransport } from '../transports/undici/undici.js'

/** Connects each hook with the code that handles it. */
export function watchersOf(capture: Capture): Watchers {
  const http1 = new Http1Transport(capture)
  const sockets = new SocketTransport(capture)
  const undici = new UndiciTransport(capture, sockets)
  const { scopes } = capture.host
  capture.undos.push(capture.gateway.watchOwnConnections())
  return {
    fetch: (inner, self, args) => capturedFetch(capture, { inner, self, args, overMock: false }),
    undici: (event, message) => undici.notice(event, message),
    queueLibrary: (name, module) => keepScopesIn(name, module, scopes),
    terminalLibrary: (module) => meterTerminals(module.exports as TerminalLibrary, capture.children),
    emitter(kind, emitter) {
      if (kind === 'http request') http1.watch(emitter as ClientRequest)
      else if (kind === 'server') capture.servers.watch(emitter as Server)
      else if (kind === 'child process') capture.children.watch(emitter as ChildProcess)
      else if (kind === 'ws socket') sockets.watchWs(emitter)
      else if (kind === 'http2 session') watchHttp2Session(capture, emitter as ClientHttp2Session)
    },
    spawnSync: (launch, spawn) => capture.children.spawnSync(launch, spawn),
    replacement: (launch) => capture.children.beforeReplacement(launch),
    thread: (start, file, options) => startMeteredThread(capture.children, start, file, options),
    stop() {
      for (const undo of capture.undos) undo()
      capture.gateway.stop()
    },
  }
}
