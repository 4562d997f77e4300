// Each test writes what it saw to seen.json.
import { execFile, execFileSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { afterAll, test } from 'vitest'
import './callers.js'
import { ask } from './node-client.js'

const { PYTHON, SSL_CERT_FILE } = process.env
const seen = {}
afterAll(() => writeFileSync('seen.json', JSON.stringify(seen)))

const see = (name, look) =>
  test(name, async ({ usage }) => {
    seen[name] = await look(usage)
  })
const output = (file, args, env) => {
  const { stdout, stderr } = spawnSync(file, args, { env, encoding: 'utf8' })
  return stdout + stderr
}
const overTls = (env, host, alpn, request = '') => output(PYTHON, ['tls-client.py', host, alpn, request], env)
const caller = (env) => output('sh', ['caller.sh'], env)
const runCaller = (env) => promisify(execFile)('sh', ['caller.sh'], { env })

const ODD_REQUEST = 'POST /v1/messages HTTP/1.1\r\nHOST: shop.example\r\nte: x\r\nContent-Length: 2\r\n\r\né'
const HANDSHAKE =
  'GET /v1/realtime HTTP/1.1\r\nhost: api.openai.com\r\nconnection: upgrade\r\nupgrade: websocket\r\n\r\n'

see('a shop without the gateway', () => overTls(process.env, 'shop.example', 'http/1.1', ODD_REQUEST))
see('a shop', async (usage) => overTls(await usage.env(), 'shop.example', 'http/1.1', ODD_REQUEST))
see('a vendor', async (usage) => overTls(await usage.env(), 'api.openai.com', 'http/1.1'))
see('only HTTP/2', async (usage) => overTls(await usage.env(), 'api.openai.com', 'h2'))
see('a WebSocket', async (usage) => overTls(await usage.env(), 'api.openai.com', 'http/1.1', `${HANDSHAKE}|ping`))
see('an unknown host', async (usage) => output('curl', ['-sS', 'https://nowhere.example'], await usage.env()))
see('an unlisted host', async (usage) => caller(await usage.env({ ...process.env, MODEL_HOST: 'models.example' })))

see('a host in a base URL', async (usage) =>
  caller(await usage.env({ ...process.env, MODEL_HOST: 'models.example', GROQ_API_BASE: 'https://models.example' })),
)

see('an exempt vendor', async (usage) => {
  const { NO_PROXY } = await usage.env({ NO_PROXY: 'corp.example, .openai.com,amazonaws.com,api.x.ai:443' })
  return NO_PROXY
})

see('an upstream that the program does not trust', async (usage) => {
  const { SSL_CERT_FILE: _own, ...env } = process.env
  return spawnSync('sh', ['caller.sh'], { env: await usage.env(env) }).status
})

see('without the secret', async (usage) => {
  const env = await usage.env()
  const tryWith = (proxy) => output('curl', ['-sS', '-x', proxy, 'https://shop.example'], env)
  const { host, username } = new URL(env.HTTPS_PROXY)
  return [tryWith(host), tryWith(`${username.replace(/[\da-f]{32}/, '0'.repeat(32))}:x@${host}`)]
})

see('a client that sends the proxy the whole URL', async (usage) => {
  const { HTTPS_PROXY } = await usage.env()
  const target = ['--request-target', 'https://shop.example/']
  return output('curl', ['-sS', '-x', HTTPS_PROXY, ...target, 'http://shop.example/'], process.env)
})

see('loopback', async (usage) => {
  const server = createServer((request, response) => response.end(request.rawHeaders.join()))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const get = async (env) => (await promisify(execFile)('curl', [`localhost:${server.address().port}`], { env })).stdout
  const both = [await get(process.env), await get(await usage.env())]
  server.close()
  return both
})

see('the files', async (usage) => {
  const folder = dirname((await usage.env()).SSL_CERT_FILE)
  return readdirSync(folder).filter((name) => /PRIVATE KEY/.test(readFileSync(join(folder, name), 'utf8')))
})

see('a key alone, and a client that leaves out /v1', async (usage) => {
  const { ANTHROPIC_BASE_URL } = await usage.env({ ...process.env, ANTHROPIC_API_KEY: 'dummy' })
  const body = JSON.stringify({ model: 'claude-opus-5', messages: [] })
  return output('curl', ['-s', '-w', '%{http_code}', '-o', '/dev/null', '-d', body, `${ANTHROPIC_BASE_URL}/messages`])
})

see('a Node child that honours the proxy', async (usage) => {
  const env = await usage.env({ ...process.env, NODE_EXTRA_CA_CERTS: SSL_CERT_FILE })
  execFileSync('node', ['node-client.js', 'ask'], { env })
})

see('a test that uses the proxy itself', async (usage) => {
  const env = await usage.env()
  await ask(env, { ca: readFileSync(env.SSL_CERT_FILE) })
})

see('one environment, used by one of two in turn', async (usage) => {
  const env = await usage.env()
  spawnSync('perl', ['-e', '1'], { env })
  caller(env)
})

see('one environment, used by one of two at once', async (usage) => {
  const env = await usage.env()
  const idle = spawn('perl', ['-e', '<STDIN>'], { env })
  await Promise.all([runCaller(env), runCaller(env)])
  idle.stdin.end()
  await once(idle, 'exit')
})

see('a container beside a caller', async (usage) => {
  writeFileSync('docker', '#!/bin/sh\n', { mode: 0o755 })
  return output('sh', ['-c', './docker run agent; sh caller.sh'], await usage.env())
})

see('a container that uses a base URL', async (usage) => {
  const call = `curl -s "$OPENAI_BASE_URL/chat/completions" -d '{"model":"gpt-5","messages":[]}'`
  writeFileSync('docker', `#!/bin/sh\n${call}\n`, { mode: 0o755 })
  return output('./docker', ['run'], await usage.env({ ...process.env, OPENAI_API_KEY: 'dummy' }))
})
