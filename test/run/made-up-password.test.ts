import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { projectOf, succeeded } from '../support/project.js'
import { RECORD, REPLAY } from '../support/recordings.js'
import { vendor } from '../support/vendor.js'

const VALUE = 'Ck1Zx9Kp44qqAb77'

test('a password that the model makes up is blanked wherever it uses it, and the test replays', async () => {
  const server = await vendor(({ id }) => ({
    text: `I typed ${VALUE}.${id === 1 ? ` The password is ${VALUE} now` : ''}`,
  }))
  const app = projectOf('replay/made-up-password.js', server.env)
  succeeded(await app.run([], RECORD))
  const folder = '__recordings__/a.test.js'
  const saved = readdirSync(join(app.root, folder)).map((name) => app.read(join(folder, name)))
  expect(saved).toEqual([expect.stringContaining('I typed [redacted]')])
  expect(saved.join()).not.toContain(VALUE)
  succeeded(await app.run([], REPLAY))
  expect(server.bill).toHaveLength(3)
})
