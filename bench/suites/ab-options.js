// An experiment of four sides with one call in each execution. OPTION names what it uses beyond that.
import { ab } from 'quickstarted/test'
import { expect } from 'vitest'

const { VENDOR, CASES, OPTION, NAME = 'support', WORSE } = process.env
const cases = Array.from({ length: Number(CASES) }, (_, n) => ({ name: `case ${n}`, n }))
const SIDES = { a: 0, b: 1, c: 2, d: 3 }

const OPTIONS = {
  'ab.grid': { sides: ab.grid({ model: ['gpt-5', 'small'], prompt: ['terse', 'kind'] }) },
  caseId: { caseId: 'n' },
  maxScore: { maxScore: { invented: 0.9 } },
  maxLatency: { maxLatency: { p95: 60_000 } },
  stopEarly: { stopEarly: { max_usd: 1000 } },
}

ab(
  NAME,
  { sides: SIDES, cases, concurrency: 8, minPassRate: 0, ...OPTIONS[OPTION] },
  async (side, { input, usage }) => {
    const body = JSON.stringify({ model: 'gpt-5', messages: [{ role: 'user', content: `Where is order ${input.n}?` }] })
    const response = await fetch(`${VENDOR}/v1/chat/completions`, { method: 'POST', body })
    const reply = (await response.json()).choices[0].message.content
    const score = ((input.n * 7 + (side.model?.length ?? side)) % 11) / 10
    usage.score('invented', score / 2, { lowerIsBetter: true })
    if (OPTION !== 'answers') return usage.score('quality', score)
    usage.output(`${input.n} ${reply}`)
    usage.score({ name: 'quality', score, reason: `It names order ${input.n}` })
    expect(input.n % (WORSE ? 2 : 10)).not.toBe(0)
  },
)
