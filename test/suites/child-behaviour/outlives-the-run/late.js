// Waits for the file "go", which appears once the run is over.

import { execSync } from 'node:child_process'
import { existsSync, writeFileSync } from 'node:fs'
import { ask, sleep, VENDOR } from './client.js'

for (let n = 0; n < 600 && !existsSync('go'); n++) await sleep(100)

const page = await fetch(`${VENDOR}/page`)
const child = String(execSync('node -p 7')).trim()
const call = await ask().catch(String)
writeFileSync('late.json', JSON.stringify({ page: page.status, child, call }))
