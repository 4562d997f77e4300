// Only what no design can do without: a context for each test, so that a late call finds its own, and a write that
// outlives a kill for each record and before each call. It reads no answer, prices nothing and saves no evidence.
import { AsyncLocalStorage } from 'node:async_hooks'
import { openSync, writeSync } from 'node:fs'
import { TestRunner } from 'vitest'

const running = new AsyncLocalStorage()
const journal = openSync('out/journal', 'w')
const note = (fact) => writeSync(journal, `${JSON.stringify([running.getStore()?.name, fact])}\n`)

const { fetch } = globalThis
globalThis.fetch = (url, init) => {
  note(String(url))
  return fetch(url, init)
}

export default class extends TestRunner {
  onBeforeTryTask(task, options) {
    running.enterWith(task)
    task.context.usage = { record: note }
    return super.onBeforeTryTask(task, options)
  }
}
