import { expect, test } from 'vitest'
import { compare, THREE_PRICES } from '../support/compare.js'
import { projectOf, succeeded } from '../support/project.js'
import { vendor } from '../support/vendor.js'

test('a variable reaches a test whose request it gets rejected, but none that a router or an outage sent astray', async () => {
  const routed = new Set()
  const server = await vendor(({ body: { messages, temperature } }) => {
    const [role, ticket] = messages.map(({ content }) => content)
    if (role === 'router') {
      const errs = /faq [0-2]/.test(ticket) && !routed.has(ticket)
      routed.add(ticket)
      return { text: errs ? 'order' : ticket.split(' ')[0] }
    }
    if (ticket === 'order 0' && !routed.has(role + ticket)) {
      routed.add(role + ticket)
      return { status: 503 }
    }
    return ticket === 'refund 0' && temperature === 1 ? { status: 400 } : { text: 'done' }
  })
  const app = projectOf('compare/routed.js', server.env, { 'pricing.toml': THREE_PRICES })
  const { experiment, comparison } = succeeded(await compare(app, '--env', 'HEAT=0,1')).test
  const { met, left } = experiment.reach.HEAT
  expect(met.map((name) => name.split(' > ')[1]).sort()).toEqual(['refund 0', 'refund 1', 'refund 2'])
  expect(left).toHaveLength(16)
  expect(comparison.sides['0'].failed_gates).toEqual([])
})
