import { test } from 'vitest'

const batches = `${process.env.VENDOR}/v1/messages/batches`

test('a batch', { timeout: 0 }, async () => {
  const requests = [{ custom_id: '0', params: { model: 'gpt-5', messages: [{ role: 'user', content: 'Hi' }] } }]
  const { id } = await (await fetch(batches, { method: 'POST', body: JSON.stringify({ requests }) })).json()
  await (await fetch(`${batches}/${id}/results`)).text()
})
