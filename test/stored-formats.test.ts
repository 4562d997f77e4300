import { cpSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { project, REPOSITORY, succeeded } from './support/project.js'
import { vendor } from './support/vendor.js'

// Each folder holds what one released format wrote. Its files are never changed.
const STORED = join(REPOSITORY, 'test/stored')

describe.for(readdirSync(STORED))('what %s stored', (version) => {
  function storedProject() {
    const app = project()
    cpSync(join(STORED, version), app.root, { recursive: true })
    const printed = async (...args) => JSON.parse(succeeded(await app.cli(...args, '--json')).stdout)
    return { app, printed, stored: app.evidence('evidence.json') }
  }

  test('opens whole', async () => {
    const { printed, stored } = storedProject()
    expect(await printed('show', '--evidence', 'evidence.json')).toEqual(stored)
  })

  test('keeps its facts in a merge', async () => {
    const { printed, stored } = storedProject()
    // A comparison is derived again by today's methods.
    const tests = stored.tests.map(({ comparison: _, ...facts }) => facts)
    expect(await printed('merge', 'evidence.json')).toMatchObject({ tests, totals: stored.totals })
  })

  test('replays with no call', async () => {
    const { app, stored } = storedProject()
    const server = await vendor()
    const { evidence } = succeeded(await app.run([], { QUICKSTARTED_MODE: 'replay', ...server.env }))
    expect([evidence.totals.not_billed, server.requests]).toEqual([stored.totals, []])
  })
})
