import { execFile } from 'node:child_process'
import { existsSync, writeFileSync } from 'node:fs'
import { promisify } from 'node:util'
import { test, vi } from 'vitest'

const run = promisify(execFile)
const curl = ['-sS', '-d', '{ "messages": ["hi"], "calls": 4 }', `${process.env.APP}/shop`]

test('by curl', async ({ task }) => {
  if (!process.env.TOGETHER) return void (await run('curl', curl))
  // Each file keeps a program running until both have their answers.
  const child = execFile('curl', ['-K', '-'])
  const meet = (step) => {
    writeFileSync(`${task.file.name}.${step}`, '')
    return vi.waitUntil(() => ['a', 'b'].every((file) => existsSync(`${file}.test.js.${step}`)), 30_000)
  }
  await meet('started')
  await run('curl', curl)
  await meet('answered')
  child.kill()
}, 60_000)
