import { once } from 'node:events'
import { request } from 'node:http'
import type { AddressInfo } from 'node:net'
import { workerData } from 'node:worker_threads'
import { loadBundle } from '../../basics/bundles.js'
import type { Environment } from '../../basics/environment.js'
import { messageOf } from '../../basics/error.js'
import { NO_SCOPES } from '../../context/host.js'
import { DEFAULT_SETTINGS } from '../../domain/options.js'
import { Meter } from '../../meter/meter.js'
import type { Order, Receipt, Secrets, ThreadData } from '../../processes/gateway/orders.js'
import { learnSecrets } from '../../secrets/known-secrets.js'
import { Capture } from '../capture.js'
import type * as Authorities from './authority.js'
import { GATEWAY, Routes } from './routes.js'
import { GatewayServer, SECRETS_PATH } from './server.js'
import { trustVariables } from './trust.js'

// The entry of the gateway's thread, which carries out the orders of the thread that started it.

const { lastingFolder, channel, replies } = workerData as ThreadData
const host = { meter: new Meter(DEFAULT_SETTINGS), scopes: NO_SCOPES }
const capture = new Capture(host, { processName: GATEWAY, lastingFolder, childCaller: () => ({}) })
const routes = new Routes(capture)
const { http: server } = new GatewayServer(capture, routes, authority)
const trustByNetwork = new Map<string, Environment>()
let created: Authorities.Authority | undefined

function authority(): Authorities.Authority {
  created ??= new (loadBundle<typeof Authorities>('authority.cjs').Authority)()
  return created
}

function trustFor(network: Environment): Environment {
  const key = JSON.stringify(network)
  const trust = trustByNetwork.get(key) ?? trustVariables(network, authority().certificate, lastingFolder ?? '')
  trustByNetwork.set(key, trust)
  return trust
}

async function takeSecrets({ env, elsewhere }: Secrets): Promise<void> {
  learnSecrets(env)
  if (!elsewhere) return
  const { port, address } = elsewhere
  const options = { host: '127.0.0.1', port, path: SECRETS_PATH, method: 'POST', headers: { authorization: address } }
  // If the other gateway has stopped, it saves no text, and so needs no secrets.
  await once(request({ ...options, agent: false }).end(JSON.stringify(env)), 'response').then(
    ([answer]) => answer.resume(),
    () => {},
  )
}

async function carryOut(order: Order): Promise<Pick<Receipt, 'trust'>> {
  if (order.kind === 'secrets') await takeSecrets(order)
  else routes.add(order)
  return order.kind === 'metering proxy' ? { trust: trustFor(order.network) } : {}
}

function reply(message: Receipt): void {
  channel.postMessage(message)
  Atomics.add(replies, 0, 1)
  Atomics.notify(replies, 0)
}

// Without a reply, a crash here would leave the other thread blocked until its time limit.
process.once('uncaughtExceptionMonitor', (error) => reply({ port: 0, error: messageOf(error) }))

server.listen(0, '127.0.0.1', () => {
  const { port } = server.address() as AddressInfo
  channel.on('message', (order: Order) => {
    void carryOut(order).then(
      (result) => reply({ port, ...result }),
      (error) => reply({ port, error: messageOf(error) }),
    )
  })
})
