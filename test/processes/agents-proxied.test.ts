import { createHash, createHmac } from 'node:crypto'
import { describe, expect, test } from 'vitest'
import { toolThenAnswer } from '../support/agent-programs.js'
import { internet, projectBehind } from '../support/internet.js'
import { HAS_NAMESPACES } from '../support/namespace.js'
import { config, named, recordsOf, shared, succeeded, summed } from '../support/project.js'
import { seeded } from '../support/random.js'
import { RECORD, REPLAY, recorded } from '../support/recordings.js'
import { expectBilled, expectFreeReplay, expectStoppedAt, recordAndReplay } from '../support/three-ways.js'
import { PYTHON_CLIENTS as PYTHON } from '../support/tools.js'

const PATIENT = ['--testTimeout=200000']
const withOptions = (options) => ({ 'vitest.config.js': config({}, options) })
const skip = !HAS_NAMESPACES || !PYTHON
const describeIsolated = describe.skipIf(skip)

// LiteLLM fails on an answer of Groq's that names no tier.
const SCRIPTS = { codex: toolThenAnswer, litellm: () => ({ service_tier: 'default' }) }

async function oneCaller(name, env = {}, files = {}) {
  const server = await internet(SCRIPTS[name])
  const variables = { CALLER: name, PYTHON, LITELLM_LOCAL_MODEL_COST_MAP: 'True', ...env }
  return { server, app: await projectBehind(server, 'one-caller', variables, files) }
}

const CALLERS = ['openai', 'litellm', 'boto3', 'codex', 'curl']

describe.for(CALLERS)('%s, with usage.env() and its key in a file', { skip, timeout: 400_000 }, (name) => {
  const runs = shared(async () => {
    const { app, server } = await oneCaller(name, { WITH_ENV: '1' })
    return recordAndReplay(app, server, PATIENT)
  })

  test('is metered as billed', async () => expectBilled(await runs()))

  test('leaves no doubt about its cost', async () => {
    const { totals, warnings } = (await runs()).live
    expect([totals.calls, totals.cost_status, warnings]).toEqual([2, 'complete', []])
  })

  test('replays with no call', async () => expectFreeReplay(await runs()))

  test('replays with no warning', async () => expect((await runs()).replay.evidence.warnings).toEqual([]))

  test('stops at exactly max_turns', async () => {
    const { app, server } = await oneCaller(name, { WITH_ENV: '1' })
    await expectStoppedAt(3, app, server, PATIENT)
  })
})

/** https://docs.aws.amazon.com/IAM/latest/UserGuide/reference_sigv-create-signed-request.html */
function awsSignatureOf({ path, raw, headers }, secret) {
  const sha256 = (text) => createHash('sha256').update(text).digest('hex')
  const hmac = (key, text) => createHmac('sha256', key).update(text).digest()
  const [, scope, names] = /Credential=\w+\/(.+), SignedHeaders=(.+),/.exec(headers.authorization)
  const signedHeaders = names.split(';').map((name) => `${name}:${headers[name]}\n`)
  const request = ['POST', path.replace(':', '%253A'), '', signedHeaders.join(''), names, sha256(raw)].join('\n')
  const key = scope.split('/').reduce(hmac, `AWS4${secret}`)
  return hmac(key, ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, sha256(request)].join('\n')).toString('hex')
}

describeIsolated('a signed request', () => {
  test('arrives with a signature that holds', async () => {
    const { app, server } = await oneCaller('boto3', { WITH_ENV: '1' })
    succeeded(await app.run(PATIENT))
    const [request] = server.requests
    expect(request.headers.authorization).toContain(`Signature=${awsSignatureOf(request, 'dummy')}`)
  })
})

describeIsolated('with proxy: true and no code', { timeout: 400_000 }, () => {
  test.for(['openai', 'codex'])('%s is metered and replayed', async (name) => {
    const { app, server } = await oneCaller(name, {}, withOptions({ proxy: true }))
    const runs = await recordAndReplay(app, server, PATIENT)
    expectBilled(runs)
    expectFreeReplay(runs)
  })

  test('a subscription’s host is refused in replay, and named when that fails a test', async () => {
    const { app, server } = await oneCaller('curl', { MODEL_HOST: 'chatgpt.com' }, withOptions({ proxy: true }))
    const { code, output } = await app.run(PATIENT, REPLAY)
    expect([code, server.asked]).toEqual([1, []])
    expect(output).toMatch(/! caller\.sh was refused a connection to chatgpt\.com/)
  })

  test('a host in proxyHosts is metered', async () => {
    const options = { proxy: true, proxyHosts: ['models.example'] }
    const { app, server } = await oneCaller('curl', { MODEL_HOST: 'models.example' }, withOptions(options))
    expectBilled({ live: succeeded(await app.run(PATIENT)).evidence, bill: server.bill })
  })
})

describeIsolated('a program that is not watched, and has its key in a file', { timeout: 400_000 }, () => {
  test('makes the cost partial', async () => {
    const { app, server } = await oneCaller('openai')
    const { totals } = succeeded(await app.run(PATIENT)).evidence
    expect([server.bill.length, totals.cost_status, totals.unmetered]).toEqual([2, 'partial', 1])
  })

  test('spends nothing in replay, and the run says why', async () => {
    const { app, server } = await oneCaller('openai')
    const { code, output } = await app.run(PATIENT, REPLAY)
    expect([code, server.asked]).toEqual([1, []])
    expect(output).toMatch(/python was refused a connection to api\.openai\.com/)
  })

  test('spends nothing under plan, and still reaches other hosts', async () => {
    const server = await internet()
    const app = await projectBehind(server, 'at-import')
    succeeded(await app.cli('plan'))
    expect(JSON.parse(app.read('ends.json'))).toEqual({ call: expect.stringContaining('403'), page: 0 })
    expect(server.asked).toEqual(['shop.example:443'])
  })
})

describeIsolated('through the proxy', { timeout: 400_000 }, () => {
  const run = shared(async () => {
    const server = await internet()
    const app = await projectBehind(server, 'traffic', { PYTHON })
    const { evidence } = succeeded(await app.run(PATIENT))
    return { server, evidence, seen: JSON.parse(app.read('seen.json')) }
  })

  test('a host that is not a vendor’s gets the same bytes, and shows the same certificate', async () => {
    const { seen, server } = await run()
    expect(seen['a shop']).toMatch(new RegExp(`^${server.fingerprint}\n.*"HOST".*c3a9`))
    expect(seen['a shop']).toBe(seen['a shop without the gateway'])
  })

  test('a vendor shows another certificate, which a strict client accepts', async () => {
    const { seen, server } = await run()
    expect(seen['a vendor']).toMatch(/^[\dA-F:]{95}\n$/)
    expect(seen['a vendor']).not.toContain(server.fingerprint)
  })

  test('a client that offers only HTTP/2 reaches the vendor itself', async () => {
    const { seen, server } = await run()
    expect(seen['only HTTP/2']).toBe(`${server.fingerprint}\n`)
  })

  test('a WebSocket to a vendor is carried', async () => {
    expect((await run()).seen['a WebSocket']).toMatch(/ 101 .*\nb'ping'\n$/)
  })

  test('the refusal of the user’s own proxy is passed on', async () => {
    expect((await run()).seen['an unknown host']).toContain('404')
  })

  test('one who lacks the secret is not served', async () => {
    const refused = expect.stringContaining('407')
    expect((await run()).seen['without the secret']).toEqual([refused, refused])
  })

  test('the secret goes no further than the gateway', async () => {
    const echoed = (await run()).seen['a client that sends the proxy the whole URL']
    expect(echoed).toContain('"host","shop.example"')
    expect(echoed).not.toMatch(/proxy-authorization/i)
  })

  test('loopback is reached as without us', async () => {
    const [plain, watched] = (await run()).seen.loopback
    expect([plain, watched]).toEqual([expect.stringMatching(/^Host,localhost/), plain])
  })

  test('NO_PROXY keeps what hides no vendor', async () => {
    expect((await run()).seen['an exempt vendor']).toBe('corp.example,localhost,127.0.0.1,::1')
  })

  test('no key is in a file', async () => expect((await run()).seen['the files']).toEqual([]))

  test('an upstream that the program does not trust gets no request, and the run says so', async () => {
    const { seen, evidence } = await run()
    expect(seen['an upstream that the program does not trust']).toBeGreaterThan(0)
    expect(evidence.warnings.map(({ code }) => code)).toContain('untrusted_upstream')
  })

  test('Anthropic gets /v1 from a client that leaves it out', async () => {
    const { requests } = (await run()).server
    expect(requests.filter(({ headers }) => headers.host === 'api.anthropic.com')).toMatchObject([
      { path: '/v1/messages' },
    ])
  })

  test.for([
    ['a shop', 0, ['python']],
    ['only HTTP/2', 0, ['python', 'python']],
    ['a WebSocket', 0, ['python', 'python']],
    ['an unlisted host', 0, ['caller.sh']],
    ['a host in a base URL', 2, []],
    ['a key alone, and a client that leaves out /v1', 1, []],
    ['a Node child that honours the proxy', 1, []],
    ['a test that uses the proxy itself', 1, []],
    ['one environment, used by one of two in turn', 2, ['perl']],
    ['one environment, used by one of two at once', 4, ['perl']],
    ['a container beside a caller', 2, ['docker']],
    ['a container that uses a base URL', 1, []],
  ])('%s has %i calls, and as unmetered %j', async ([name, calls, programs]) => {
    const records = recordsOf(named((await run()).evidence, name))
    const unmetered = records.filter(({ usage_gap }) => usage_gap === 'unmetered').map(({ process }) => process)
    expect([records.length - unmetered.length, unmetered]).toEqual([calls, programs])
  })
})

describeIsolated('the value of a secret variable', () => {
  const run = shared(async () => {
    const app = await projectBehind(await internet(), 'secrets')
    succeeded(await app.run(PATIENT, RECORD))
    return recorded(app)
  })

  test.for(['given', 'added', 'late', 'grandchild'])('is not recorded for the %s one', async (name) => {
    expect(await run()).toMatch(new RegExp(`the ${name} one is `))
    expect(await run()).not.toContain(`k7Qx9${name}Zp2w`)
  })
})

describeIsolated('a caller in random chains of wrappers and shells', { timeout: 400_000 }, () => {
  const random = seeded(27)
  const chains = Array.from({ length: 40 }, (_, at) => ({
    draws: Array.from({ length: 1 + Math.floor(random() * 4) }, random),
    watched: at % 2 === 0,
  }))

  async function runChains(options, env = {}) {
    const server = await internet()
    const app = await projectBehind(server, 'chains', { CHAINS: JSON.stringify(chains) }, withOptions(options))
    return { server, ...(await app.run(PATIENT, env)) }
  }

  test.for([false, true])('is metered if it is watched, and else partial, with proxy: %s', async (proxy) => {
    const { server, evidence } = succeeded(await runChains({ proxy }))
    expect(server.bill).toHaveLength(chains.length)
    for (const [at, { watched }] of chains.entries()) {
      const { totals } = named(evidence, String(at))
      const bill = server.bill.filter(({ body }) => body.user === String(at))
      if (watched || proxy) expect.soft(summed([totals]), `chain ${at}`).toEqual(summed(bill))
      else expect.soft(totals.cost_status, `chain ${at}`).toBe('partial')
    }
  })

  test('spends nothing in replay', async () => {
    const { server, evidence } = await runChains({}, REPLAY)
    expect([evidence.run.tests_run, server.asked]).toEqual([chains.length, []])
  })
})
