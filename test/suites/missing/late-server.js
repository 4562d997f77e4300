// The queue is in a server that runs in a child, and goes on in the context of its first request.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import 'quickstarted/test'
import { afterAll, beforeAll, expect, test } from 'vitest'

const SERVER = `
  import { createServer } from 'node:http'
  import { ask, sleep } from './client.js'
  const waiting = []
  let hasBegun = false
  const work = async () => {
    for (;;) await (waiting.length > 0 ? ask().then((answer) => waiting.shift().end(answer)) : sleep(5))
  }
  const server = createServer((_, response) => {
    waiting.push(response)
    if (!hasBegun) work()
    hasBegun = true
  })
  server.listen(0, '127.0.0.1', () => console.log(server.address().port))`

let child
let url
beforeAll(async () => {
  child = spawn(process.execPath, ['--input-type=module', '-e', SERVER])
  url = `http://127.0.0.1:${Number(await once(child.stdout, 'data'))}`
}, 30_000)
afterAll(() => child.kill())

const askServer = async () => (await fetch(url)).text()
let started

test('starter', { timeout: 2000 }, () => {
  started = askServer()
  return new Promise(() => {})
})

test('served', { timeout: 30_000 }, async ({ usage }) => {
  await started.then(askServer)
  expect(usage).toCostLessThan(1)
})
