// A process that outlives the run, and adds files to its journal's folder while that is being deleted.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, writeFileSync } from 'node:fs'
import { test } from 'vitest'
import { ask } from './client.js'

const WRITER = `
  const { existsSync, writeFileSync } = require('node:fs')
  console.log('ready')
  const deadline = Date.now() + 60_000
  for (let turn = 0; !existsSync('stop') && Date.now() < deadline; turn++) {
    writeFileSync(process.argv[1] + '/late-' + (turn % 2000), '')
  }`

test('leaves a writer behind', async () => {
  await ask()
  const folder = `.quickstarted/journal/${readdirSync('.quickstarted/journal')[0]}`
  // A full folder takes long enough to delete for the writer to get its turn.
  for (let number = 0; number < 2000; number++) writeFileSync(`${folder}/late-${number}`, '')
  const writer = spawn(process.execPath, ['-e', WRITER, folder], {
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  })
  await once(writer.stdout, 'data')
  writer.unref()
})
