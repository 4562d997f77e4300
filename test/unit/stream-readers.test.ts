import { createServer } from 'node:http'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { AnswerReader } from '../../src/wire/answer-reader.js'
import { modelNamedIn } from '../../src/wire/request-shape.js'
import { matchRoute } from '../../src/wire/routes.js'
import { FORMATS } from '../support/answers.js'
import { counters, projectOf, succeeded } from '../support/project.js'
import { listen } from '../support/vendor.js'
import { readAnswer } from '../support/wire.js'

const PATHS = [
  '/v1/messages',
  '/v1/chat/completions',
  '/v1/responses',
  '/models/m:streamGenerateContent',
  '/model/m/converse-stream',
  '/model/m/invoke',
]
const tokens = { input: 101, output: 11, cache_write: 0, cache_read: 40 }

/** What a model says can look like usage. */
const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constant('\n\ndata: {"usage":{"prompt_tokens":9,"output_tokens":9}}\n\ndata: [DONE]'),
)
const answer = fc
  .tuple(fc.constantFrom(...PATHS), fc.boolean(), text, fc.constantFrom('\n', '\r\n', '\r'))
  .map(([path, stream, text, newline]) => {
    const [, format] = FORMATS.find(([route]) => route.test(path))
    const sent = format({ id: 1, model: 'm', tokens, text, stream, body: { stream_options: { include_usage: true } } })
    if (!stream) return { path, type: 'application/json', bytes: Buffer.from(JSON.stringify(sent)) }
    if (Buffer.isBuffer(sent[0]))
      return { path, type: 'application/vnd.amazon.eventstream', bytes: Buffer.concat(sent) }
    return { path, type: 'text/event-stream', bytes: Buffer.from(sent.join('').replaceAll('\n', newline)) }
  })
const sizes = fc.array(fc.integer({ min: 1, max: 200 }), { minLength: 1 })
const damaged = fc
  .tuple(answer, fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 5 }), fc.nat(1500))
  .map(([each, flips, length]) => {
    const bytes = Buffer.from(each.bytes)
    for (const [at, value] of flips) bytes[at % bytes.length] = value
    return { ...each, bytes: bytes.subarray(0, length) }
  })

function chunked(bytes, lengths) {
  const chunks = []
  for (let at = 0; at < bytes.length; at += chunks.at(-1).length)
    chunks.push(bytes.subarray(at, at + lengths[chunks.length % lengths.length]))
  return chunks
}

function read({ path, type, bytes }, lengths) {
  const reader = new AnswerReader(matchRoute('POST', path).format, (name) =>
    name === 'content-type' ? type : undefined,
  )
  for (const chunk of chunked(bytes, lengths)) reader.write(chunk)
  reader.end()
  return reader.answer.usage.map((part) => counters(part.tokens).map((count) => count ?? 0))
}

test('any chunking and any line ending gives the same counters', () => {
  fc.assert(
    fc.property(answer, sizes, (each, lengths) => void expect(read(each, lengths)).toEqual([counters(tokens)])),
    { seed: 4, numRuns: 2000 },
  )
})

test('truncation and corruption never throw, change no byte, and give only whole counts', () => {
  const property = fc.property(damaged, sizes, (each, lengths) => {
    const before = each.bytes.toString('hex')
    expect(
      read(each, lengths)
        .flat()
        .filter((count) => !Number.isSafeInteger(count) || count < 0),
    ).toEqual([])
    expect(each.bytes.toString('hex')).toBe(before)
  })
  fc.assert(property, { seed: 5, numRuns: 3000 })
})

test('a field of any type never throws', () => {
  const keys = fc.constantFrom(
    ...'usage usageMetadata choices response message delta type iterations output content model error bytes candidates meta billed_units prompt_tokens input_tokens cache_creation cost code status tool_calls name outputs steps object providerMetadata gateway tool_usage speed'.split(
      ' ',
    ),
  )
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.jsonValue({ maxDepth: 0 }),
      fc.constant({ toString: 1 }),
      fc.array(tie('value')),
      fc.dictionary(keys, tie('value')),
    ),
  }))
  const paths = fc.constantFrom(
    ...PATHS,
    '/api/chat',
    '/v2/chat',
    '/v1/embeddings',
    '/v1beta/interactions',
    '/v3/ai/language-model',
    '/v1/conversations',
    '/v1/batches',
    '/v1/rerank',
    '/completions',
    '/v1beta/cachedContents',
    '/async/chat/completions',
  )
  const property = fc.property(paths, fc.dictionary(keys, value), (path, body) => {
    expect(() =>
      read({ path, type: 'application/json', bytes: Buffer.from(JSON.stringify(body)) }, [1e6]),
    ).not.toThrow()
  })
  fc.assert(property, { seed: 7, numRuns: 1500 })
})

test('a request’s model is the one that parsing its body gives', () => {
  const keys = fc.constantFrom('model', 'a', 'b', '","model')
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.jsonValue({ maxDepth: 0 }),
      fc.constantFrom('m', ',"model":"x"}'),
      fc.dictionary(keys, tie('value')),
    ),
  }))
  const property = fc.property(fc.dictionary(keys, value), (body) => {
    expect(modelNamedIn(JSON.stringify(body))).toBe((typeof body.model === 'string' && body.model) || undefined)
  })
  fc.assert(property, { seed: 8, numRuns: 5000 })
})

test('through real sockets the caller gets every damaged body byte for byte', async () => {
  const cases = fc
    .sample(fc.tuple(damaged, sizes), { seed: 6, numRuns: 200 })
    .map(([{ path, type, bytes }, lengths]) => ({
      path,
      type,
      chunks: chunked(bytes, lengths).map((chunk) => chunk.toString('hex')),
    }))
  const server = await listen(
    createServer(async (sent, response) => {
      const { type, chunks } = cases[sent.headers.case]
      response.setHeader('content-type', type)
      for (const chunk of chunks) await new Promise((resolve) => response.write(chunk, 'hex', resolve))
      response.end()
    }),
  )
  const files = { 'cases.json': JSON.stringify(cases) }
  const { evidence } = succeeded(
    await projectOf('stream-readers/damaged-bodies.js', { VENDOR: server.url }, files).run(),
  )
  expect(evidence.totals.calls).toBe(400)
})

test('an unknown count of tokens anywhere in a usage object is named', () => {
  const name = fc.stringMatching(/^zz[a-z]{1,8}$/)
  const formats = fc.constantFrom(...PATHS.filter((path) => !path.includes('invoke')))
  const property = fc.property(
    formats,
    fc.array(name, { maxLength: 3 }),
    fc.integer({ min: 1 }),
    (path, parents, count) => {
      const [, format] = FORMATS.find(([route]) => route.test(path))
      const sent = format({ id: 1, model: 'm', tokens, text: 'a', body: {} })
      const extra = parents.reduceRight((inner, parent) => ({ [parent]: inner }), { zz_tokens: count })
      Object.assign(sent.usage ?? sent.usageMetadata, extra)
      const [{ other_charges }] = readAnswer({ path, body: JSON.stringify(sent) }).answer.usage
      expect(other_charges).toEqual([`the usage field ${[...parents, 'zz_tokens'].join('.')}`])
    },
  )
  fc.assert(property, { seed: 9, numRuns: 300 })
})

const pass = { input_tokens: 5, output_tokens: 1 }

test.for([
  ['/v1/messages', { type: 'message', usage: { ...pass, iterations: [pass, { type: 'compaction' }] } }],
  ['/completion', [{ tokens_evaluated: 5, tokens_predicted: 1 }, { tokens_evaluated: 5 }]],
  [
    '/publishers/google/models/text-embedding-005:predict',
    { predictions: [{ embeddings: { statistics: { token_count: 5 } } }, { embeddings: {} }] },
  ],
])('at %s, a part without counts leaves the usage of the whole call unknown', ([path, body]) => {
  const reader = new AnswerReader(matchRoute('POST', path).format, () => undefined)
  reader.value(body)
  expect(reader.answer.recognised).toBe(true)
  expect(reader.answer.usage.filter(({ tokens }) => tokens.input !== null && tokens.output !== null)).toEqual([])
})
