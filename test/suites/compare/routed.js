import { expect, test } from 'vitest'
import { ask } from './client.js'

const tickets = (topic, length) => Array.from({ length }, (_, at) => `${topic} ${at}`)
const askAs = (role, content, options) =>
  ask('', {
    model: 'tiny',
    messages: [
      { role: 'system', content: role },
      { role: 'user', content },
    ],
    ...options,
  })

test.for([...tickets('refund', 3), ...tickets('order', 10), ...tickets('faq', 10)])('%s', async (ticket) => {
  const topic = await askAs('router', ticket)
  await askAs(topic, ticket, topic === 'refund' && { temperature: Number(process.env.HEAT) })
  expect(ticket).toContain(topic)
})
