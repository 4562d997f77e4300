import OpenAI from 'openai'
import { test } from 'vitest'
import { sleep, VENDOR } from './client.js'

const client = new OpenAI({ apiKey: 'dummy', baseURL: `${VENDOR}/v1` })

for (let n = 0; n < 50; n++) {
  const name = `t${n}`
  test.concurrent(name, async () => {
    for (let call = 0; call <= n % 3; call++) {
      await sleep((n * 7) % 20)
      await client.chat.completions.create({ model: 'gpt-5', user: name, messages: [] })
    }
  })
}
