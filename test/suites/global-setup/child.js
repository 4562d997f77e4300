import { spawn } from 'node:child_process'
import { once } from 'node:events'

const SERVE = "import('./app.js').then(({ startApp }) => startApp()).then(console.log); process.stdin.resume()"

export async function setup() {
  const child = spawn(process.execPath, ['-e', SERVE])
  process.env.APP = String(await once(child.stdout, 'data')).trim()
  return () => void child.kill()
}
