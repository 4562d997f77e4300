import { describe, expect, test } from 'vitest'
import { runCases } from '../support/exchanges.js'
import { counters, shared } from '../support/project.js'
import { CHAT, chat, delta, frames, gemini, io, json, message, pc, response, sse, start } from '../support/wire.js'

const PRICES = `[models]
m = { input = 2, output = 10, cache_read = 1, cache_write = 3, web_search = 5 }
"m-search-preview" = { input = 2, output = 10 }
tiered = { input = 2, output = 10, audio_input = 40, regional = 1.1, tiers = { flex = 0.5, fast = 6 } }
dear = { input = 160, output = 800 }
"arn:aws:bedrock:r:123456789012:provisioned-model/p" = { input = 1, output = 1 }
claude-x = { input = 1, output = 1 }
"us.anthropic.claude-x-v1:0" = { input = 2, output = 2 }
"anthropic/claude-sonnet-4.6" = { input = 3, output = 15 }
"claude-y@20250929" = { input = 3, output = 15 }`

const complete = (more = {}) => ({ cost_status: 'complete', ...more })
const partial = (cause, more = {}) => ({
  cost_status: 'partial',
  cost_notes: expect.arrayContaining([expect.stringContaining(cause)]),
  ...more,
})
const unknown = (more = {}) => ({ cost_status: 'unavailable', counts: [null, null, null, null], ...more })
const counts = (input, output, write = null, read = null) => ({ counts: [input, output, write, read] })

const asking = (request, exchange) => ({ ...exchange, request })
const withHeaders = (headers, exchange) => ({ ...exchange, headers })
const fetched = (path, body) => json(path, body, { method: 'GET' })
const responded = (usage, more?) => json('/v1/responses', response('completed', usage, more))
const word = { choices: [{ delta: { content: 'a' } }] }
const prompted = { promptTokenCount: 10, candidatesTokenCount: 5, totalTokenCount: 15 }
const totals = { total_input_tokens: 10, total_output_tokens: 5, total_tokens: 15 }
const interaction = (usage) => json('/v1beta/interactions', { status: 'completed', usage: { ...totals, ...usage } })
const conversed = { inputTokens: 10, outputTokens: 5, totalTokens: 15 }
const guarded = (usage) =>
  json('/model/m/converse', {
    usage: conversed,
    trace: { guardrail: { outputAssessments: { g: [{ invocationMetrics: { usage } }] } } },
  })
const gatewayUsage = { inputTokens: { total: 1000 }, outputTokens: { total: 100 } }
const viaGateway = (gateway) => ({ type: 'finish', usage: gatewayUsage, providerMetadata: { gateway } })
const attempt = (canonicalSlug, success, credentialType = 'system') => ({
  canonicalSlug,
  success,
  providerAttempts: [{ success, credentialType }],
})
const refusal = (content, output) =>
  json('/v1/messages', { type: 'message', content, stop_reason: 'refusal', usage: io(400, output) })
const shell = (environment) => responded(io(1, 2), { output: [{ type: 'shell_call', environment }] })
const ran = (name, server_tool_use) =>
  json('/v1/messages', {
    type: 'message',
    content: [{ type: 'server_tool_use', name }],
    usage: io(1, 2, { cache_read_input_tokens: 0, cache_creation_input_tokens: 0, server_tool_use }),
  })
const novaTool = (type) => ({ toolUse: { toolUseId: 't', name: 'nova_grounding', type } })
const novaUsed = (type) =>
  json('/model/m/converse', { output: { message: { content: [novaTool(type)] } }, usage: conversed })
const withoutLastOutput = (item) =>
  sse(
    '/v1/responses',
    { type: 'response.created', response: response('in_progress', null) },
    ...Array(3).fill({ type: 'response.output_text.delta', delta: 'a' }),
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: response('completed', io(1, 2), { output: [] }) },
  )
const BATCH = 'batch_0123456789abcdef'

// Each row: the exchanges, and the record or records that they give.
const CASES = {
  // Zeros
  'an answer of 0 tokens': [
    json('/v1/messages', { type: 'message', content: [{ type: 'text' }], stop_reason: 'end_turn', usage: io(9000, 0) }),
    partial('an answer that was reported as 0 tokens'),
  ],
  ...Object.fromEntries(
    [
      'cache_tokens_created',
      'max_mode_tokens',
      'quota_used',
      'search_index_lookups',
      'code_execution_time_seconds',
    ].map((field) => [`the unknown field ${field}`, [responded(io(1, 2, { [field]: 3 })), partial(field)]]),
  ),
  'a cost beside the usage': [
    responded(io(1, 2), { cost: { usd: 0.5 } }),
    { cost_status: 'partial', reported_cost_usd: 0.5 },
  ],
  'a zero in a delta does not replace the first count': [
    sse(
      '/v1/messages',
      start(io(9000, 1, { cache_read_input_tokens: 50 })),
      delta(io(0, 7, { cache_read_input_tokens: 0 })),
    ),
    counts(9000, 7, null, 50),
  ],
  'unless the tokens moved to the cache counter': [
    sse('/v1/messages', start(io(9000, 1)), delta(io(0, 7, { cache_read_input_tokens: 9000 }))),
    counts(0, 7, null, 9000),
  ],
  'a last chunk of zeros does not replace the counts': [
    sse(
      CHAT,
      word,
      word,
      { choices: [], usage: pc(7, 3) },
      { choices: [], usage: pc(0, 0, { total_tokens: 0 }) },
      '[DONE]',
    ),
    complete(counts(7, 3)),
  ],
  'all zeros in chat': [chat(pc(0, 0, { total_tokens: 0 })), unknown({ usage_gap: 'unreported' })],
  'all zeros in responses': [responded(io(0, 0)), unknown({ usage_gap: 'unreported' })],
  'all zeros in an anthropic stream': [
    sse('/v1/messages', start(io(0, 0)), delta(io(0, 0))),
    unknown({ usage_gap: 'unreported' }),
  ],
  'all zeros in embeddings': [json('/v1/embeddings', { usage: { prompt_tokens: 0 } }), unknown()],
  'a prompt of zero beside real output': [chat(pc(0, 30)), partial('reported as 0 tokens')],
  'ollama only loads a model': [
    asking({ model: 'm', messages: [] }, json('/api/chat', { done_reason: 'load' })),
    complete(counts(0, 0)),
  ],

  // Fields
  'perplexity counts reasoning apart': [
    chat(pc(40, 3000, { total_tokens: 3040, reasoning_tokens: 60000, citation_tokens: 7000, num_search_queries: 50 })),
    partial('citation_tokens', { ...counts(40, 63000), web_searches: 50, estimated_cost_usd: 0.88008 }),
  ],
  'sglang counts it inside': [
    chat(pc(40, 300, { total_tokens: 340, reasoning_tokens: 200 })),
    complete(counts(40, 300)),
  ],
  'an unknown field in chat': [
    chat(pc(1, 2, { prompt_tokens_details: { hologram_tokens: 4 } })),
    partial('prompt_tokens_details.hologram_tokens'),
  ],
  'an unknown field in anthropic': [
    message(io(1, 2, { server_tool_use: { maps_requests: 1 } })),
    partial('server_tool_use.maps_requests'),
  ],
  'an unknown field in responses': [responded(io(1, 2, { num_sources_used: 9 })), partial('num_sources_used')],
  'an unknown field in tool_usage': [
    responded(io(1, 2), { tool_usage: { browser: { minutes: 2 } } }),
    partial('tool_usage.browser.minutes'),
  ],
  'an unknown field in gemini': [gemini({ ...prompted, videoSeconds: 1.5 }), partial('videoSeconds')],
  'an unknown field in interactions': [interaction({ total_agent_steps: 3 }), partial('total_agent_steps')],
  'an unknown field in converse': [
    json('/model/m/converse', { usage: { ...conversed, serverToolUsage: { calls: 1 } } }),
    partial('serverToolUsage.calls'),
  ],
  'an unknown field in embeddings': [
    json('/v1/embeddings', { usage: { total_tokens: 4, image_pixels: 900 } }),
    partial('image_pixels'),
  ],
  'a count whose name also has a word for time': [
    chat(pc(1, 2, { real_time_queries: 3 })),
    partial('real_time_queries'),
  ],
  'a tool that ran behind the gateway, which gave no cost': [
    json('/v3/ai/language-model', {
      usage: gatewayUsage,
      content: [{ type: 'tool-call', toolName: 'a', providerExecuted: true }],
    }),
    partial('tools that the vendor ran'),
  ],
  'an unknown count as a string': [chat(pc(1, 2, { search_units: '3' })), partial('search_units')],
  'timings, limits, flags and zeros': [
    chat(
      pc(1, 2, {
        queue_time: 0.2,
        time_to_first_token: 1,
        tokensPerSecond: 90,
        latency_ms: 3,
        max_tokens: 9,
        is_last: true,
        new_units: 0,
      }),
    ),
    complete(),
  ],
  'a total above its parts': [responded(io(1, 2, { total_tokens: 50 })), partial('only the total counts')],
  'the same in anthropic': [message(io(1, 2, { total_tokens: 50 })), partial('only the total counts')],
  'the same in embeddings': [
    json('/v1/embeddings', { usage: { prompt_tokens: 4, total_tokens: 50 } }),
    partial('only the total counts'),
  ],
  'more reasoning than output': [
    chat(pc(10, 20, { total_tokens: 30, completion_tokens_details: { reasoning_tokens: 900 } })),
    partial('reasoning tokens beyond the output'),
  ],
  'cache writes above the prompt lie outside it': [
    chat(pc(3000, 1, { total_tokens: 3001, cache_creation_input_tokens: 5000, cache_read_input_tokens: 1000 })),
    complete(counts(2000, 1, 5000, 1000)),
  ],
  'reads and writes that fit in the prompt only apart': [
    chat(pc(100, 1, { prompt_tokens_details: { cached_tokens: 60, cache_write_tokens: 60 } })),
    partial('cache counts that exceed their prompt'),
  ],
  'the same in responses': [
    responded(io(100, 1, { input_tokens_details: { cached_tokens: 60, cache_write_tokens: 60 } })),
    partial('cache counts that exceed their prompt'),
  ],
  'a result of a batch whose prompt is zero': [
    [
      json('/v1/messages/batches', { id: 'msgbatch_1', type: 'message_batch' }),
      fetched('/v1/messages/batches/msgbatch_1/results', [
        { result: { type: 'succeeded', message: { type: 'message', model: 'm', usage: io(1, 2) } } },
        { result: { type: 'succeeded', message: { type: 'message', model: 'm', usage: io(0, 2) } } },
      ]),
    ],
    [counts(1, 2), partial('a prompt that was reported as 0 tokens')],
  ],

  // Streams that close before their final counts
  'a gemini stream without a finish reason': [
    sse('/v1beta/models/m:streamGenerateContent', { candidates: [{ content: {} }], usageMetadata: prompted }),
    partial('ended before its final counts', counts(10, 5, null, 0)),
  ],
  'a chat stream with a running count': [
    sse(CHAT, { ...word, usage: pc(7, 1) }),
    partial('ended before its final counts'),
  ],
  'the same in completions': [
    sse('/v1/completions', { choices: [{ text: 'a', finish_reason: null }], usage: pc(7, 1) }),
    partial('ended before its final counts'),
  ],
  'the same where one choice of two has ended': [
    sse(
      CHAT,
      { choices: [0, 1].map((index) => ({ index, delta: { content: 'a' } })), usage: pc(7, 2) },
      { choices: [{ index: 0, delta: {}, finish_reason: 'stop' }], usage: pc(7, 3) },
    ),
    partial('ended before its final counts'),
  ],
  'counts that follow the end of the model are final': [
    sse(CHAT, { choices: [{ delta: {}, finish_reason: 'stop' }] }, { choices: [{ delta: {} }], usage: pc(7, 3) }),
    complete(counts(7, 3)),
  ],

  // Charges that are not in the counts
  "anthropic's code execution": [ran('bash_code_execution'), partial('code execution containers')],
  'the same beside a web tool, which makes it free': [ran('code_execution', { web_fetch_requests: 1 }), complete()],
  "anthropic's tool search": [ran('tool_search_tool_bm25'), complete()],
  "nova's grounding": [novaUsed('server_tool_use'), partial('tools that the vendor ran')],
  'nova grounding in a stream': [
    frames('/model/m/converse-stream', 'event', { start: novaTool('server_tool_use') }, { usage: conversed }),
    partial('tools that the vendor ran'),
  ],
  'nova grounding through InvokeModel': [
    { ...novaUsed('server_tool_use'), path: '/model/m/invoke' },
    partial('tools that the vendor ran'),
  ],
  "a tool of the caller's on Bedrock": [novaUsed('tool_use'), complete()],
  "a hosted tool that a stream's last event leaves out": [
    withoutLastOutput({ type: 'file_search_call' }),
    partial('file search'),
  ],
  'a search that it leaves out': [withoutLastOutput({ type: 'web_search_call' }), complete({ web_searches: 1 })],
  'a function that it leaves out': [
    withoutLastOutput({ type: 'function_call', name: 'answer' }),
    complete({ tool_calls: ['answer'] }),
  ],
  'searches in an interaction': [
    interaction({ grounding_tool_count: [{ type: 'google_search', count: 4 }] }),
    complete({ web_searches: 4, estimated_cost_usd: 0.02007 }),
  ],
  'maps in an interaction': [
    interaction({ grounding_tool_count: [{ type: 'google_maps', count: 1 }] }),
    partial('google_maps'),
  ],
  'an image from an interaction': [
    interaction({ output_tokens_by_modality: [{ modality: 'image', tokens: 5 }] }),
    partial('image_output'),
  ],
  'maps grounding': [
    gemini(prompted, {
      candidates: [{ finishReason: 'STOP', groundingMetadata: { groundingChunks: [{ maps: { title: 't' } }] } }],
    }),
    partial('Google Maps'),
  ],
  "mistral's service tier": [chat(pc(1, 2, { service_tier: 'priority' })), partial('no tiers.priority rate')],
  'a streamed groq compound': [
    sse(CHAT, word, word, { choices: [], x_groq: { usage: pc(7, 3), usage_breakdown: { models: [{ model: 'a' }] } } }),
    partial('compound'),
  ],
  'an empty groq breakdown': [chat(pc(1, 2), { usage_breakdown: { models: null } }), complete()],
  "cohere's image tokens": [
    asking(
      { model: 'm', texts: [] },
      json('/v2/embed', { embeddings: {}, meta: { billed_units: { input_tokens: 3, image_tokens: 900 } } }),
    ),
    partial('image_tokens'),
  ],
  'guardrail units': [guarded({ topicPolicyUnits: 1 }), partial('guardrail units')],
  'free guardrail units': [guarded({ wordPolicyUnits: 1, topicPolicyUnits: 0 }), complete()],
  'a guardrail on InvokeModel': [
    frames('/model/m/invoke-with-response-stream', 'chunk', start(io(4, 1)), {
      ...delta({ output_tokens: 5 }),
      'amazon-bedrock-guardrailAction': 'NONE',
    }),
    partial('guardrail units'),
  ],
  'a hosted shell': [shell({ type: 'container_reference' }), partial('hosted shell')],
  'a local shell': [shell({ type: 'local' }), complete()],
  'a hosted tool that is new': [responded(io(1, 2), { output: [{ type: 'x_search_call' }] }), partial('x search')],
  'a search model': [chat(pc(1, 2), { model: 'm-search-preview' }), partial('no web_search rate', { web_searches: 1 })],
  'a refusal before any output': [refusal([], 0), partial('refused before any output, which may not be billed')],
  'the same in a stream': [
    sse('/v1/messages', start(io(400, 1)), { ...delta({ output_tokens: 1 }), delta: { stop_reason: 'refusal' } }),
    partial('refused before any output'),
  ],
  'a refusal after some output': [refusal([{ type: 'text' }], 30), { may_be_unbilled: undefined }],

  // Reported costs
  'openrouter reports more': [
    chat(pc(1000, 1000, { cost: 0.036 })),
    partial('reports a cost of $0.0360, and the rates give $0.0120', {
      estimated_cost_usd: 0.012,
      reported_cost_usd: 0.036,
    }),
  ],
  'openrouter agrees': [
    chat(pc(1000, 1000, { cost: 0.012, cost_details: { upstream_inference_cost: 0.012 } })),
    complete({ reported_cost_usd: 0.012 }),
  ],
  "openrouter with the user's key": [
    chat(pc(1000, 1000, { cost: 0, is_byok: true, cost_details: { upstream_inference_cost: 0.012 } })),
    complete({ reported_cost_usd: 0.012 }),
  ],
  "xai's ticks": [
    sse('/v1/responses', { response: response('completed', io(1000, 1000, { cost_in_usd_ticks: 12e7 })) }),
    complete({ reported_cost_usd: 0.012 }),
  ],
  "a gateway's cost in gemini's usage": [
    gemini({ ...prompted, cost: 0.5 }),
    partial('reports a cost', { reported_cost_usd: 0.5 }),
  ],
  "a gateway's cost in a choice's usage": [
    json(CHAT, { choices: [{ usage: pc(1, 2, { cost: 0.5 }) }] }),
    partial('reports a cost', { reported_cost_usd: 0.5 }),
  ],
  'a cost in another currency': [
    chat(pc(1, 2, { cost: { currency: 'EUR', total_cost: 3 } })),
    partial('cost.total_cost', { reported_cost_usd: undefined }),
  ],
  'a litellm cache hit': [
    withHeaders({ 'x-litellm-response-cost': '0.0' }, chat(pc(1000, 1000))),
    partial('reports a cost of $0,', { reported_cost_usd: 0 }),
  ],
  'a litellm stream, whose header comes too early': [
    withHeaders({ 'x-litellm-response-cost': '0.0' }, sse(CHAT, { choices: [], usage: pc(1, 2) })),
    complete({ reported_cost_usd: undefined }),
  ],
  "another gateway's cache hit": [
    withHeaders({ 'cf-aig-cache-status': 'HIT' }, chat(pc(1, 2))),
    partial('its own cache'),
  ],
  'a cost without tokens': [
    withHeaders({ 'x-litellm-response-cost': '4e-2' }, json('/v1/images/generations', { data: [] })),
    unknown({ reported_cost_usd: 0.04 }),
  ],

  // Which model
  'the vercel gateway falls back': [
    sse(
      '/v3/ai/language-model',
      viaGateway({ cost: '0.24', routing: { modelAttempts: [attempt('m', false), attempt('a/dear', true)] } }),
    ),
    complete({ model: 'a/dear', requested_model: 'm', estimated_cost_usd: 0.24, reported_cost_usd: 0.24 }),
  ],
  "the vercel gateway with the user's key, under another base URL": [
    json(
      '/proxy/language-model',
      viaGateway({ cost: '0', marketCost: '0.003', routing: { modelAttempts: [attempt('m', true, 'byok')] } }),
    ),
    complete({ reported_cost_usd: 0.003 }),
  ],
  'InvokeModel is priced by its id': [
    asking(
      { anthropic_version: 'v', messages: [] },
      json('/model/us.anthropic.claude-x-v1%3A0/invoke', { type: 'message', model: 'claude-x', usage: io(1, 2) }),
    ),
    complete({ priced_as: 'us.anthropic.claude-x-v1:0' }),
  ],
  'an ARN loses its account, and keeps its price': [
    json('/model/arn%3Aaws%3Abedrock%3Ar%3A123456789012%3Aprovisioned-model%2Fp/converse', { usage: conversed }),
    complete({ model: 'arn:aws:bedrock:r::provisioned-model/p' }),
  ],
  "openrouter's spelling": [
    asking({ model: 'anthropic/claude-sonnet-4.6' }, chat(pc(1, 2), { model: 'anthropic/claude-4.6-sonnet-20260217' })),
    complete({ priced_as: 'anthropic/claude-sonnet-4.6' }),
  ],
  "vertex's spelling": [
    asking(
      {},
      json('/v1/publishers/anthropic/models/claude-y@20250929:rawPredict', {
        type: 'message',
        model: 'claude-y-20250929',
        usage: io(1, 2),
      }),
    ),
    complete({ priced_as: 'claude-y@20250929' }),
  ],

  // Tiers, regions and audio
  'a tier that only a header gives': [
    withHeaders({ 'x-gemini-service-tier': 'flex' }, gemini(prompted, { modelVersion: 'tiered' })),
    complete({ service_tier: 'flex', estimated_cost_usd: 0.000035 }),
  ],
  "the tier of Vertex's Chat Completions": [
    chat(pc(10, 5, { extra_properties: { google: { traffic_type: 'ON_DEMAND_FLEX' } } }), { model: 'tiered' }),
    complete({ estimated_cost_usd: 0.000035 }),
  ],
  'fast mode in one region': [
    json('/v1/messages', {
      type: 'message',
      model: 'tiered',
      usage: io(10, 5, { speed: 'fast', inference_geo: 'us' }),
    }),
    complete({ service_tier: 'fast', region: 'us', estimated_cost_usd: 0.000462 }),
  ],
  'a Vertex region with no factor': [
    json('/v1/projects/p/locations/us-east5/publishers/anthropic/models/m:rawPredict', {
      type: 'message',
      usage: io(1, 2),
    }),
    partial('no regional rate', { vendor: 'vertex', region: 'us-east5' }),
  ],
  'audio in a chat': [
    chat(pc(100, 0, { prompt_tokens_details: { audio_tokens: 40 } }), { model: 'tiered' }),
    complete({ media: { audio_input: 40 }, estimated_cost_usd: 0.00172 }),
  ],
  "a surcharge of Vercel's gateway": [
    chat(pc(1000, 0), {
      provider_metadata: { gateway: { cost: '0.002', surchargeCost: '0.001', gatewayCost: '0.003' } },
    }),
    partial('reports a cost', { reported_cost_usd: 0.003 }),
  ],

  // Routes
  "perplexity's agent": [
    asking(
      { model: 'm', input: 'a' },
      json(
        '/v1/agent',
        response(
          'completed',
          io(1000, 100, {
            input_tokens_details: { cache_read_input_tokens: 400 },
            tool_calls_details: { search_web: { invocation: 2 } },
            cost: { currency: 'USD', total_cost: 0.0126 },
          }),
        ),
      ),
    ),
    complete({ ...counts(600, 100, null, 400), web_searches: 2, reported_cost_usd: 0.0126 }),
  ],
  "perplexity's asynchronous chat": [
    [
      json('/async/chat/completions', { id: 'job', status: 'CREATED' }),
      fetched('/async/chat/completions/job', {
        id: 'job',
        status: 'COMPLETED',
        response: { choices: [], usage: pc(3, 4) },
      }),
    ],
    complete(counts(3, 4)),
  ],
  'a mistral conversation': [
    asking(
      { agent_id: 'a', inputs: 'a' },
      json('/v1/conversations', {
        object: 'conversation.response',
        outputs: [{ type: 'message.output', model: 'm' }],
        usage: pc(10, 5, { total_tokens: 715, connector_tokens: 700, connectors: { web_search: 1 } }),
      }),
    ),
    partial('connector_tokens', counts(10, 5)),
  ],
  "mistral's OCR": [
    asking({ model: 'm', document: {} }, json('/v1/ocr', { usage_info: { pages_processed: 3 } })),
    unknown(),
  ],
  'a gemini cache': [
    json('/v1beta/cachedContents', { model: 'models/m', usageMetadata: { totalTokenCount: 5000 } }),
    partial('cache storage', counts(5000, 0)),
  ],
  'a background interaction counts once': [
    [
      asking({ model: 'm', input: 'a' }, json('/v1beta/interactions', { id: 'i1', status: 'in_progress' })),
      ...['in_progress', 'completed', 'completed'].map((status) =>
        fetched('/v1beta/interactions/i1', { id: 'i1', status, usage: totals }),
      ),
    ],
    complete(counts(10, 5, null, 0)),
  ],
  'a batch, once it has ended': [
    [
      asking(
        { input_file_id: 'f' },
        json('/v1/batches', { id: BATCH, object: 'batch', status: 'validating', usage: io(0, 0) }),
      ),
      fetched(`/v1/batches/${BATCH}`, {
        id: BATCH,
        object: 'batch',
        model: 'm',
        status: 'completed',
        usage: io(70, 80),
      }),
    ],
    partial('no tiers.batch rate', counts(70, 80)),
  ],
  'a video': [asking({ model: 'm', prompt: 'a' }, json('/v1/videos', { id: 'video_1', object: 'video' })), unknown()],
  "a hosted agent's session": [json('/v1/sessions/sesn_1/events', { data: [] }), unknown()],
  "the gateway's image model": [
    json('/v3/ai/image-model', { images: [], usage: { inputTokens: 9, outputTokens: 4000 } }),
    complete(counts(9, 4000)),
  ],
  "the gateway's reranking model": [
    json('/v3/ai/reranking-model', { ranking: [], providerMetadata: { gateway: { cost: '0.002' } } }),
    unknown({ reported_cost_usd: 0.002 }),
  ],
  "llama-server's completion": [
    asking(
      { prompt: 'a' },
      sse(
        '/completion',
        ...[false, false, false, true].map((stop, at) => ({
          stop,
          model: 'm',
          tokens_evaluated: 27,
          tokens_predicted: at,
          tokens_cached: 30,
          timings: { cache_n: 23 },
        })),
      ),
    ),
    complete(counts(4, 3, null, 23)),
  ],
  "voyage's reranker": [
    asking({ model: 'm', query: 'a', documents: [] }, json('/v1/rerank', { data: [], usage: { total_tokens: 26 } })),
    complete(counts(26, 0)),
  ],
  'an image with tokens': [
    json('/v1/images/generations', {
      usage: io(10, 4160, { total_tokens: 4170, input_tokens_details: { text_tokens: 10, image_tokens: 0 } }),
    }),
    complete(counts(10, 4160)),
  ],
  'an edit, whose image input has its own rate': [
    json('/v1/images/edits', {
      usage: io(300, 4160, { input_tokens_details: { text_tokens: 10, image_tokens: 290 } }),
    }),
    partial('no image_input rate', counts(300, 4160)),
  ],
  'a transcription by the second': [
    json('/v1/audio/transcriptions', { usage: { type: 'duration', seconds: 9 } }),
    unknown(),
  ],
}

describe('no estimate is complete beside a charge that it leaves out', () => {
  const rows = Object.entries(CASES)
  const run = shared(() => {
    const cases = rows.map(([name, [exchanges]]) => ({ name, exchanges: [exchanges].flat() }))
    return runCases(cases, 'stream', { 'pricing.toml': PRICES })
  })
  const absent = { may_be_unbilled: undefined, reported_cost_usd: undefined }

  test.for(rows)('%s', async ([name, [, expected]]) => {
    const found = (await run()).get(name)?.map((record) => ({ ...absent, ...record, counts: counters(record.tokens) }))
    expect(found).toMatchObject([expected].flat())
  })
})
