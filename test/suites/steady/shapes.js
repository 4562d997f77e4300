// Experiments whose two sides can read each other's prompt cache. The path tells the vendor the side.
import { createHash } from 'node:crypto'
import { ab } from 'quickstarted/test'
import { numberedCases, post } from './client.js'

const words = (seed, count) =>
  Array.from({ length: count }, (_, at) => createHash('sha1').update(`${seed} ${at}`).digest('hex').slice(0, 7)).join(
    ' ',
  )
const STYLES = { terse: 'Be brief.', thorough: `Explain every step. ${words('style', 20)}` }
const plain = (text) => ({ type: 'text', text })
const marked = (text) => ({ ...plain(text), cache_control: { type: 'ephemeral' } })
const user = (content) => [{ role: 'user', content }]

const send = async (name, route, body) => (await post(`/${name}/-/v1/${route}`, body)).json()
const claude = (name, system, content) =>
  send(name, 'messages', { model: 'claude-opus-5', max_tokens: 900, system, messages: user(content) })
const gpt = (name, system, content) =>
  send(name, 'chat/completions', { model: 'gpt-5', messages: [{ role: 'system', content: system }, ...user(content)] })

const SHAPES = {
  'a marked document': ({ name, document, style }) => claude(name, [marked(document)], style),
  'a marked document after marked rules': ({ name, rules, document, style }) =>
    claude(name, [marked(rules)], [marked(document), plain(style)]),
  'a marked document after unmarked rules': ({ name, rules, document, style }) =>
    claude(name, [plain(rules)], [marked(document), plain(style)]),
  'markers on one side only': ({ name, side, rules, document }) =>
    claude(name, [side === 'terse' ? marked(rules) : plain(rules)], document),
  'rules of its own for each side': ({ name, rules, document, style }) =>
    claude(name, [marked(style + rules)], document),
  'one text and an automatic cache': ({ name, rules, document, style }) =>
    gpt(name, 'Help.', `${rules} ${document} ${style}`),
  'two questions in turn': async ({ name, document, style }) => {
    await claude(name, [marked(document)], `${style} Who?`)
    await claude(name, [marked(document)], `${style} When?`)
  },
  'a shared document and two repetitions': ({ name, rules, document, style }) =>
    claude(name, [marked(rules)], [marked(document), plain(style)]),
  'a prompt just long enough to be cached': ({ name, document, style }) =>
    gpt(name, 'Help.', `${document.slice(0, 2600)} ${style}`),
  'a marker on the rules against one at the end': ({ name, side, rules, document }) =>
    side === 'terse' ? claude(name, [marked(rules)], document) : claude(name, [plain(rules)], [marked(document)]),
  'a marker that moves against none': async ({ name, side, document }) => {
    const notes = [0, 1, 2].map((at) => plain(document.slice(2500 * at, 2500 * (at + 1))))
    for (const [at, note] of notes.entries()) {
      const newest = side === 'terse' ? marked(note.text) : note
      await claude(name, 'Help.', [...notes.slice(0, at), newest, plain('What next?')])
    }
  },
  'the same prompt and two repetitions': ({ name, rules, document }) => gpt(name, rules, document),
}

for (const [shape, ask] of Object.entries(SHAPES)) {
  const repeat = shape.includes('repetitions') && !process.env.ALONE ? 2 : 1
  ab(
    shape,
    { sides: STYLES, cases: numberedCases(7), repeat, concurrency: 1, timeout: 60_000 },
    (style, { side, input }) =>
      ask({
        name: `${shape}:${side}`,
        side,
        style,
        rules: words(shape, 600),
        document: words(`${shape} ${input.id}`, 1100),
      }),
  )
}
