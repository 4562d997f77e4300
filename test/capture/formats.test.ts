import { describe, expect, test } from 'vitest'
import { runCases } from '../support/exchanges.js'
import { counters, shared } from '../support/project.js'
import {
  CHAT,
  chat,
  delta,
  frames,
  gemini,
  invoke,
  io,
  json,
  lines,
  message,
  pc,
  poll,
  response,
  sse,
  start,
} from '../support/wire.js'

const UNKNOWN = [null, null, null, null]
const word = { choices: [{ delta: { content: 'ünï "prompt_tokens"' } }], usage: null }
const chatStream = sse(CHAT, word, word, word, { choices: [], usage: pc(7, 3) }, '[DONE]')

// Each row: the exchanges, then per record its counters (input, output, cache_write, cache_read) and other facts.
const CASES = {
  'chat: cached tokens lie inside the prompt': [
    chat(pc(9000, 12, { prompt_tokens_details: { cached_tokens: 8900 } })),
    [100, 12, null, 8900],
  ],
  'chat: so do cache writes': [
    chat(pc(100, 1, { prompt_tokens_details: { cached_tokens: 10, cache_write_tokens: 60 } })),
    [30, 1, 60, 10],
  ],
  'chat: input is never negative': [
    chat(pc(100, 1, { prompt_tokens_details: { cached_tokens: 60, cache_write_tokens: 60 } })),
    [0, 1, 60, 60],
  ],
  'chat: DeepSeek cache hits': [chat(pc(100, 1, { prompt_cache_hit_tokens: 64 })), [36, 1, null, 64]],
  'chat: Mistral cache hits': [chat(pc(100, 1, { prompt_token_details: { cached_tokens: 16 } })), [84, 1, null, 16]],
  'chat: xAI reasoning outside the completion': [
    chat(pc(10, 5, { total_tokens: 115, completion_tokens_details: { reasoning_tokens: 100 } })),
    [10, 105, null, null, { reasoning_tokens: 100 }],
  ],
  'chat: a cached count above the prompt is separate': [
    chat(pc(10, 5, { prompt_tokens_details: { cached_tokens: 50 } })),
    [10, 5, null, 50],
  ],
  'chat: the service tier is kept': [
    chat(pc(1, 2), { service_tier: 'flex' }),
    [1, 2, null, null, { service_tier: 'flex' }],
  ],
  'chat: a stream': [chatStream, [7, 3, null, null]],
  'chat: a stream with CRLF': [{ ...chatStream, body: chatStream.body.replaceAll('\n', '\r\n') }, [7, 3, null, null]],
  'chat: a stream with the wrong content type': [
    { ...chatStream, content_type: 'application/json' },
    [7, 3, null, null],
  ],
  'chat: an event on several lines': [
    sse(CHAT, word, word, '{"choices":[],\ndata: "usage":{"prompt_tokens":7,\ndata: "completion_tokens":3}}'),
    [7, 3, null, null],
  ],
  'chat: a running count on every chunk': [
    sse(CHAT, ...[1, 2, 3, 4].map((n) => ({ ...word, usage: pc(7, n) })), '[DONE]'),
    [7, 4, null, null],
  ],
  'chat: a Groq stream': [sse(CHAT, word, word, { choices: [], x_groq: { usage: pc(7, 3) } }), [7, 3, null, null]],
  'chat: a stream without usage': [sse(CHAT, word, '[DONE]'), [...UNKNOWN, { usage_gap: 'unreported' }]],
  'chat: malformed JSON': [{ ...chat({}), body: '{"usage": {"prompt_tok' }, [...UNKNOWN, { usage_gap: 'unreported' }]],
  'chat: counts that are no counts': [chat(pc(-1, '12')), UNKNOWN],
  'chat: an Azure deployment': [
    { ...chat(pc(1, 2)), path: '/openai/deployments/prod/chat/completions?api-version=1', request: {} },
    [1, 2, null, null, { model: 'prod' }],
  ],
  'anthropic: a stream has running totals': [
    sse(
      '/v1/messages',
      start(io(4, 1, { cache_read_input_tokens: 2000, cache_creation_input_tokens: 0 })),
      delta({ cache_read_input_tokens: 2000, output_tokens: 55, input_tokens: null }),
    ),
    [4, 55, 0, 2000],
  ],
  'anthropic: without a delta, output is unknown': [sse('/v1/messages', start(io(4, 1))), [4, null, null, null]],
  'anthropic: compaction': [
    message(io(300, 9, { iterations: [io(60000, 140, { type: 'compaction' }), io(300, 9, { type: 'message' })] })),
    [60300, 149, null, null],
  ],
  'anthropic: an advisor': [
    message(
      io(300, 9, { iterations: [io(300, 9), io(1000, 100, { type: 'advisor_message', model: 'claude-opus-5' })] }),
    ),
    [300, 9, null, null, { model: 'm', priced_as: null }],
    [1000, 100, null, null, { model: 'claude-opus-5', estimated_cost_usd: 0.0075 }],
  ],
  'anthropic: one-hour writes and searches': [
    sse(
      '/v1/messages',
      start(io(4, 1, { cache_creation_input_tokens: 30, cache_creation: { ephemeral_1h_input_tokens: 20 } })),
      delta({ output_tokens: 5, server_tool_use: { web_search_requests: 2 } }),
    ),
    [4, 5, 30, null, { cache_write_1h: 20, web_searches: 2 }],
  ],
  'anthropic: a fallback': [
    sse(
      '/v1/messages',
      start(io(4, 1)),
      { type: 'ping' },
      { type: 'content_block_start', content_block: { type: 'fallback', to: { model: 'other' } } },
      delta({ output_tokens: 5 }),
    ),
    [4, 5, null, null, { model: 'other', requested_model: 'm' }],
  ],
  'anthropic: on Vertex': [
    {
      ...message(io(1, 2)),
      path: '/v1/projects/p/locations/l/publishers/anthropic/models/m@1:rawPredict',
      request: {},
    },
    [1, 2, null, null, { requested_model: 'm@1' }],
  ],
  'anthropic: counting tokens is not usage': [json('/v1/messages/count_tokens', { input_tokens: 5 })],
  'responses: a stream': [
    sse(
      '/v1/responses',
      { response: response('in_progress', null) },
      { response: response('incomplete', io(50, 2, { input_tokens_details: { cached_tokens: 20 } })) },
    ),
    [30, 2, null, 20],
  ],
  'responses: searches, but not opened pages': [
    json(
      '/v1/responses',
      response('completed', io(1, 2), {
        output: ['search', 'open_page'].map((type) => ({ type: 'web_search_call', action: { type } })),
      }),
    ),
    [1, 2, null, null, { web_searches: 1 }],
  ],
  'responses: a background response counts once': [
    [
      json('/v1/responses', response('queued', null)),
      poll(response('in_progress', null)),
      poll(response('completed', io(8, 9))),
      poll(response('completed', io(8, 9), { id: 'resp_2' })),
    ],
    [8, 9, null, null],
  ],
  'embeddings: OpenAI': [json('/v1/embeddings', { usage: { prompt_tokens: 4 } }), [4, 0, null, null]],
  'embeddings: Voyage': [json('/v1/embeddings', { usage: { total_tokens: 4 } }), [4, 0, null, null]],
  'embeddings: Gemini': [
    json('/v1beta/models/m:batchEmbedContents', { usageMetadata: { promptTokenCount: 4 } }),
    [4, 0, null, null],
  ],
  'embeddings: Gemini without counts': [json('/v1beta/models/m:embedContent', { embedding: {} }), UNKNOWN],
  'embeddings: Vertex': [
    json('/v1/publishers/google/models/m:predict', {
      predictions: [3, 4].map((token_count) => ({ embeddings: { statistics: { token_count } } })),
    }),
    [7, 0, null, null],
  ],
  'gemini: thoughts are output': [
    gemini({ promptTokenCount: 700, candidatesTokenCount: 200, thoughtsTokenCount: 150 }),
    [700, 350, null, null],
  ],
  'gemini: a dropped zero': [gemini({ promptTokenCount: 7, totalTokenCount: 7 }), [7, 0, null, 0]],
  'gemini: a stream as one list': [
    json(
      '/v1/models/m:streamGenerateContent',
      [1, 9].map((n) => ({ usageMetadata: { promptTokenCount: 7, candidatesTokenCount: n } })),
    ),
    [7, 9, null, null],
  ],
  'gemini: interactions': [
    json('/v1beta/interactions', {
      usage: { total_input_tokens: 10, total_cached_tokens: 4, total_output_tokens: 2, total_thought_tokens: 3 },
    }),
    [6, 5, null, 4],
  ],
  'bedrock: a Converse stream': [
    frames('/model/us.m%3A0/converse-stream', 'metadata', {
      usage: {
        inputTokens: 3,
        outputTokens: 4,
        cacheWriteInputTokens: 5,
        cacheDetails: [{ ttl: '1h', inputTokens: 5 }],
      },
    }),
    [3, 4, 5, null, { model: 'us.m:0', cache_write_1h: 5 }],
  ],
  'bedrock: Llama': [invoke({ prompt_token_count: 3, generation_token_count: 4 }), [3, 4, null, null]],
  'bedrock: Nova': [
    invoke({ usage: { inputTokens: 3, outputTokens: 4, cacheReadInputTokenCount: 5 } }),
    [3, 4, null, 5],
  ],
  'bedrock: Titan embeddings': [invoke({ embedding: [], inputTextTokenCount: 3 }), [3, 0, null, null]],
  'bedrock: counts in headers': [
    invoke({ outputs: [] }, { 'x-amzn-bedrock-input-token-count': 3, 'x-amzn-bedrock-output-token-count': 4 }),
    [3, 4, null, null],
  ],
  'bedrock: counts in the last event': [
    frames(
      '/model/m/invoke-with-response-stream',
      'chunk',
      { prompt_token_count: 3, generation_token_count: 1 },
      { 'amazon-bedrock-invocationMetrics': { inputTokenCount: 3, outputTokenCount: 40 } },
    ),
    [3, 40, null, null],
  ],
  'cohere: billed units': [
    json('/v2/chat', { usage: { billed_units: io(3, 4), tokens: io(500, 6) } }),
    [3, 4, null, null],
  ],
  'cohere: a stream': [
    sse('/v2/chat', { id: 'a' }, {}, { type: 'message-end', delta: { usage: { billed_units: io(3, 4) } } }),
    [3, 4, null, null],
  ],
  'cohere: embeddings': [
    json('/v2/embed', { embeddings: {}, meta: { billed_units: { input_tokens: 3 } } }),
    [3, 0, null, null],
  ],
  'ollama: a stream': [
    lines(
      '/api/chat',
      { done: false },
      { done: false },
      { done: true, prompt_eval_count: 30, prompt_eval_cached_count: 10, eval_count: 4 },
    ),
    [20, 4, null, 10],
  ],
  'ollama: embeddings': [json('/api/embed', { embeddings: [], prompt_eval_count: 3 }), [3, 0, null, null]],
  'ai gateway': [
    json(
      '/v3/ai/language-model',
      { usage: { inputTokens: { total: 30, cacheRead: 10, cacheWrite: 5 }, outputTokens: { total: 4 } } },
      { request: {} },
    ),
    [15, 4, 5, 10, { model: 'm' }],
  ],
  'cohere: generate': [
    json(
      '/v1/generate',
      { generations: [], meta: { billed_units: io(3, 4) } },
      { request: { model: 'm', prompt: 'a' } },
    ),
    [3, 4, null, null],
  ],
  'an image is a call with unknown usage': [json('/v1/images/generations', { data: [] }), UNKNOWN],
  'a rejected call is not usage': [{ ...chat(pc(1, 2)), status: 400 }],
  "an app's own route is not a model call": [
    json('/messages', { id: 1, usage: io(1, 2) }, { request: { text: 'hi' } }),
  ],
  "unless its answer has a vendor's shape": [
    { ...message(io(1, 2)), path: '/messages', request: { text: 'hi' } },
    [1, 2, null, null],
  ],
}

describe.for(['stream', 'text', 'http'])('each format gives its counters, read as %s', (transport) => {
  const rows = Object.entries(CASES)
  const run = shared(() => {
    const cases = rows.map(([name, [exchanges]]) => ({ name, exchanges: [exchanges].flat() }))
    return runCases(cases, transport)
  })

  test.for(rows)('%s', async ([name, [, ...expected]]) => {
    const records = (await run()).get(name) ?? []
    const found = records.map((record) => ({ ...record, counters: counters(record.tokens) }))
    expect(found).toMatchObject(expected.map((row) => ({ counters: row.slice(0, 4), ...row[4] })))
  })
})
