import { mkdtempSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { inject } from 'vitest'
import { DEFAULT_SETTINGS } from '../../src/domain/options.js'
import { JournalWriter } from '../../src/journal/writer.js'
import { admit } from '../../src/meter/admission.js'
import { Meter } from '../../src/meter/meter.js'
import { RunCap } from '../../src/meter/run-cap.js'
import { matchRoute } from '../../src/wire/routes.js'

// A meter on its own, with no Vitest run and no transport around it.

const RATES = { m: { input: 1000, output: 1000 } }

export function runFolder() {
  const folder = mkdtempSync(join(inject('installed'), 'run-'))
  writeFileSync(join(folder, 'open'), '')
  return folder
}

export function newMeter(
  options = {},
  folder = runFolder(),
  writer = { role: 'owner', file: 'a.test.ts', project: '' },
) {
  const settings = { ...DEFAULT_SETTINGS, rates: RATES, runFolder: folder, lastingFolder: folder, ...options }
  return new Meter(settings, { journal: new JournalWriter(folder, 'journal', writer), cap: RunCap.of(settings) })
}

/** The session as another process has it. */
export function inAnotherProcess(session) {
  const { shared, settings } = session.execution.books
  const address = shared.addressOf(session)
  const guest = newMeter(settings, settings.runFolder, { role: 'guest', followFrom: address.offset })
  return guest.shared.find(address, guest.outside.root).session
}

export function startTest(meter, name = 'a', budgets = {}) {
  const test = { identity: () => ({ name, title: name, occurrence: 1 }), announce: () => name }
  return meter.open({ position: { side: null, repetition: 1, attempt: 1 }, budgets, test })
}

/** Asks whether a request may go. `session` is the context that it is made in. */
export function request(
  session,
  {
    meter = session.execution.books,
    path = '/v1/chat/completions',
    body = { model: 'm' },
    host = 'vendor.test',
    caller,
    ...more
  } = {},
) {
  const described = { route: matchRoute('POST', path, host), method: 'POST', host, path, header: () => undefined }
  return admit(
    meter,
    { ...described, body: body === null ? undefined : JSON.stringify(body), ...more },
    { session, ...caller },
  )
}

export function answer({ observer }, body, status = 200) {
  observer.respond({ status, header: () => undefined })
  observer.write(Buffer.from(JSON.stringify(body)))
  observer.end('complete')
}

export const used = (prompt_tokens, completion_tokens = 0, more = {}) => ({
  model: 'm',
  choices: [],
  usage: { prompt_tokens, completion_tokens, ...more },
})

/** Makes calls one after another until one is refused. Gives their number and the refusal. */
export function untilRefused(session, finish = (admission) => answer(admission, used(100)), options = {}) {
  for (let calls = 0; calls < 1000; calls++) {
    const admission = request(session, options)
    if (admission.action === 'refuse') return [calls, admission.error.message]
    finish(admission)
  }
  return [Number.POSITIVE_INFINITY]
}
