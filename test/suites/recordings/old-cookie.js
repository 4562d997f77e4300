import { expect, test } from 'vitest'
import { ask } from './client.js'

test('calls', async () => {
  const prompt = 'Cookie: theme=dark; sid=Ck1Zx9Kp44qqAb77\nLog in with password sesame4f2x'
  expect(await ask(prompt)).toBe('I typed sesame4f2x')
})
