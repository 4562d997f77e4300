import { expect, test } from 'vitest'
import { ask } from './client.js'

const { MEANT = '429', OUTAGE, RETRY, FIRST } = process.env

test('reports an error', async () => {
  const agent = async () => {
    await ask('a first step', { how: FIRST })
    await ask('an optional step', { how: OUTAGE }).catch(() => RETRY && ask('an optional step'))
    await ask('one too many', { how: MEANT })
  }
  await expect(agent()).rejects.toThrow(MEANT)
})

test('answers', () => ask())
