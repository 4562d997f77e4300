import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { NO_CHARGE } from '../../src/meter/charge.js'
import { RunCap } from '../../src/meter/run-cap.js'

test('showing an estimate past the cap stops no run, if the real counts are below it', () => {
  const folder = mkdtempSync(join(tmpdir(), 'cap-'))
  const [worker, main] = [1, 2].map(() => new RunCap({ max_tokens: 1000 }, folder))
  onTestFinished(() => {
    for (const cap of [worker, main]) cap.close()
    rmSync(folder, { recursive: true })
  })
  const estimate = { ...NO_CHARGE, estimatedTokens: 1500 }
  worker.replace(NO_CHARGE, estimate)
  main.refresh()
  expect(main.tokens).toBe(1500)
  worker.replace(estimate, { ...NO_CHARGE, tokens: 200 })
  expect([main.stopReason(), main.tokens]).toEqual([undefined, 200])
})
