import { test } from 'vitest'
import { post, VENDOR } from './client.js'

test.concurrent.for([1, 2, 3, 4])('t%i', async (calls, { usage }) => {
  const url = await usage.child('step', (step) => step.gateway(VENDOR))
  for (let call = 0; call < calls; call++) {
    const response = await post(`${url}/v1/chat/completions`, { model: 'gpt-5' })
    await response.json()
  }
})
