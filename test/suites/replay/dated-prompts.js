import { expect, test } from 'vitest'

const now = new Date(process.env.NOW)
const written = (locale, options) => now.toLocaleString(locale, { timeZone: 'UTC', ...options })

const FORMS = {
  iso: now.toISOString(),
  http: now.toUTCString(),
  american: written('en-US'),
  german: written('de-DE'),
  full: written('en-US', { dateStyle: 'full', timeStyle: 'short' }),
}

test.for(Object.keys(FORMS))('%s', async (form) => {
  const messages = [{ role: 'user', content: `It is ${FORMS[form]}. ${process.env.QUESTION ?? 'Are we open?'}` }]
  const request = { method: 'POST', body: JSON.stringify({ model: 'gpt-5', messages }) }
  expect((await fetch(`${process.env.VENDOR}/v1/chat/completions`, request)).status).toBe(200)
})
