// Long rules that every call shares, or with DOCUMENTS a text of that length for each case.
import { ab } from 'quickstarted/test'
import { numberedCases, post } from './client.js'

const { MODELS = 'claude-sonnet-4-5', CASES = '40', REPEAT = '1', LANES = '1', DOCUMENTS } = process.env
const sides = Object.fromEntries(MODELS.split(',').map((model) => [model, { model }]))
const options = { sides, cases: numberedCases(Number(CASES)), repeat: Number(REPEAT), concurrency: Number(LANES) }

ab('cached', { ...options, timeout: 60_000 }, async ({ model }, { input }) => {
  const text = `${DOCUMENTS ? input.id : ''} ${'rule'.repeat(3000)}`
  const system = [{ type: 'text', text, cache_control: { type: 'ephemeral' } }]
  await (
    await post(`${LANES > 1 ? '/slow' : ''}/v1/messages`, {
      model,
      system,
      messages: [{ role: 'user', content: `${input.id}?` }],
    })
  ).json()
})
