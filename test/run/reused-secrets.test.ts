import { expect, test } from 'vitest'
import { projectOf, succeeded } from '../support/project.js'
import { filesIn, recorded } from '../support/recordings.js'
import { vendor } from '../support/vendor.js'

test('a secret that the model takes out of a tool result is in no file, and replay gives it back', async () => {
  const server = await vendor(({ body }) => ({ text: `Use ${/Ck\w+/.exec(body.messages[0].content)} with theme=dark` }))
  const app = projectOf('recordings/reused-secrets.js', server.env)
  succeeded(await app.cli('run', '--mode', 'record', '--transcripts'))
  expect(recorded(app).match(/Use \[redacted \d of \d\] with theme=dark/g)).toHaveLength(8)
  expect(recorded(app) + Object.values(filesIn(app, '.quickstarted')).join()).not.toContain('Zx9Kp44')

  succeeded(await app.cli('run', '--mode', 'replay'))
  expect(server.bill).toHaveLength(8)
})

test('replay gives the right secret back when an earlier message proves to hold another', async () => {
  const server = await vendor(({ body }) => ({ text: `A is ${/Zt\w+/.exec(JSON.stringify(body))}` }))
  const app = projectOf('recordings/named-later.js', server.env)
  succeeded(await app.cli('run', '--mode', 'record'))
  succeeded(await app.cli('run', '--mode', 'replay'))
})

test("a browser agent's password or cookie is in no file, and replay gives it back", async () => {
  const server = await vendor(({ body }) => ({
    tool: { name: 'browser_type', input: { element: 'Password', text: /Ck\w+/.exec(JSON.stringify(body))[0] } },
  }))
  const app = projectOf('recordings/browser-agent.js', server.env)
  succeeded(await app.cli('run', '--mode', 'record', '--transcripts'))
  expect(recorded(app).match(/\[redacted \d of \d\]/g)).toHaveLength(18)
  expect(recorded(app) + Object.values(filesIn(app, '.quickstarted')).join()).not.toContain('Zx9Kp44')

  succeeded(await app.cli('run', '--mode', 'replay'))
  expect(server.bill).toHaveLength(18)
})
