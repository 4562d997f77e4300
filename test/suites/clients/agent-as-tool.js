import { Agent, run } from '@openai/agents'
import { test } from 'vitest'

test('agents', async () => {
  const helper = new Agent({ name: 'helper', model: 'gpt-5-mini' })
  const research = helper.asTool({ toolName: 'research', toolDescription: 'Finds things.' })
  await run(new Agent({ name: 'lead', model: 'gpt-5', tools: [research] }), 'go')
})
