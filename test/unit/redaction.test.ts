import fc from 'fast-check'
import { afterEach, expect, test, vi } from 'vitest'
import { applyEdits, editPieces } from '../../src/secrets/edits.js'
import { Redactor } from '../../src/secrets/redaction.js'

afterEach(() => vi.unstubAllEnvs())

const blanked = (body, redact = []) => JSON.stringify(new Redactor(redact).value(body))
const withKey = (key) => ({ path: '/', header: (name) => (name === 'authorization' ? `Bearer ${key}` : undefined) })
const inAnswer = (redactor, text) => applyEdits(text, redactor.editsForAnswer(text, ['content']))

// Put together here, so that no scanner takes this file for a leak.
const TAIL = 'a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8'

test.for([
  { aws_secret_access_key: 'hush' },
  { AWSSessionToken: 'hush' },
  { 'X-Api-Key': 'hush' },
  { api_keys: ['hush'] },
  { data_sources: [{ parameters: { authentication: { type: 'api_key', key: 'hush' } } }] },
  { authentication: { connection_string: 'hush' } },
  { vertex_credentials: 'hush' },
  { mcp_servers: [{ authorization_token: 'hush' }] },
  { tools: [{ headers: { 'X-Tenant': 'hush' } }] },
  { tools: [{ server_url: 'https://mcp.example/sse?v=1&apiKey=hush' }] },
  { tools: [{ server_url: `https://mcp.example/sse?key=hush${TAIL}` }] },
  { url: `https://blob.example/a.png?sv=1&sig=hush%2B${TAIL}%3D` },
  { content: 'postgres://app:hush@db/shop' },
  { content: JSON.stringify({ clientSecret: 'hush' }) },
  { content: JSON.stringify({ result: JSON.stringify({ password: 'hush' }) }) },
  { content: 'HOME=/root\nDB_PASSWORD=hush-2024\n' },
  { content: `curl -H "Authorization: Bearer hush${TAIL}"` },
  { tools: [{ server_url: `https://mcp.example/api/s/hush${TAIL}/mcp` }] },
  { mcp_servers: [{ url: 'https://mcp.example/sse?token=acme-hush' }] },
  { db_pass: 'hush', azure_ad_token: 'hush', api_key: { value: 'hush' } },
  { tavily_key: `hush${TAIL}` },
  { content: `said before it is named: hush-${TAIL}`, secret: `hush-${TAIL}` },
  ...['sk-proj-', 'sk-ant-api03-', 'ghp_', 'xoxb-', 'hf_', 'AIza', 'ya29.'].map((prefix) => ({
    content: JSON.stringify(`use\n${prefix}hush${TAIL}`),
  })),
  { content: `-----BEGIN RSA PRIVATE ${'KEY'}-----\nhush\n-----END RSA PRIVATE KEY-----` },
  { env: [{ name: 'DB_PASSWORD', value: 'hush' }] },
  { tags: [{ Key: 'apiKey', Value: 'hush' }] },
  { command: ['login', '--password', 'hush'] },
  ...[
    `-----BEGIN PGP PRIVATE ${'KEY'} BLOCK-----\n\nhush\n-----END PGP PRIVATE KEY BLOCK-----`,
    ...['+', '-', 'keys/', 'OLD_', 'KEY:-', 'k%3D', '\x1b[32m'].map((before) => `${before}sk-proj-hush${TAIL}`),
    ...['lsv2_pt_', 'pcsk_', 'jina_', 'tgp_v1_', 'sk_', 'xapp-1-', 'sb_secret_'].map(
      (prefix) => `${prefix}hush${TAIL}`,
    ),
    ...['AQ.Ab8', 'pckey_label_', 'nvapi-a_b-', 'xoxc-1-', 'xwfp-1-'].map((prefix) => `${prefix}hush${TAIL}`),
    `ghs_123456_eyJ${TAIL}.eyJ${TAIL}.hush`,
    `git clone https://hush${TAIL}@git.example/a.git`,
    `https://discord.com/api/webhooks/1234567890/hush${TAIL}`,
    `https://api.telegram.org/bot123456789:AAhush${TAIL}/getMe`,
    'My API key is hush.4f2',
    'API Key: hush-4f2',
    '{"Access Token": "hush"}',
    "curl -H 'Authorization: Api-Key hush-4f2' x",
    'send authorization: bearer hush-4f2 along',
    "const apiKey = process.env.API_KEY ?? 'hush-4f2'",
    'key = os.environ.get("API_KEY") or "hush-4f2"',
    'api_key=SecretStr("hush-4f2")',
    '#define API_KEY "hush"',
    'machine shop.example\n  login ann\n  password hush',
    'password：hush-4f2',
  ].map((content) => ({ content })),
])('a credential is blanked in %j', (body) => {
  expect(blanked(body)).not.toContain('hush')
})

test.for([
  { max_tokens: 100, max_output_tokens: '100', budget_tokens: 5, stop_token: '</s>' },
  { key: 'colour', token: 'Hello', author: 'Ann', keywords: ['a'], prompt_cache_key: TAIL },
  { key: 'reports/2024/q1a2b3-summary.pdf', next_page_token: TAIL },
  { properties: { password: { type: 'string' }, headers: { description: 'Extra headers' } } },
  { content: 'const apiKey = process.env.API_KEY; let password: string; token = getToken(user)' },
  { content: 'The secret: patience. Ask about task-force-for-the-long-term-plan at /x?key=colour&code=US' },
  { signature: `sk-${TAIL}` },
  {
    data: `gAAAAA${TAIL}-sk-${TAIL}`,
    id: `task-${TAIL}`,
    url: 'https://news.example/sk-hynix-reports-its-q3-2026-results',
  },
  { content: 'Your API key is invalid. An API key is required, and the access token has expired.' },
  { fields: ['password', 'email'], command: ['ls', '--sort-key', 'name'], env: [{ name: 'PORT', value: '80' }] },
])('nothing is blanked in %j', (body) => {
  expect(blanked(body)).toBe(JSON.stringify(body))
})

test('the values of secret variables are blanked, however they are encoded', () => {
  vi.stubEnv('SHOP_TOKEN', 'correct "horse" staple')
  vi.stubEnv('DATABASE_URL', 'postgres://app:battery-9@db/shop')
  vi.stubEnv('SHOP_NAME', 'corner-shop-9')
  const texts = ['correct "horse" staple', JSON.stringify('correct "horse" staple'), 'correct%20%22horse%22%20staple']
  expect(new Redactor().value([...texts, 'battery-9 corner-shop-9'])).toEqual([
    '[redacted]',
    '"[redacted]"',
    '[redacted]',
    '[redacted] corner-shop-9',
  ])
})

test.for(['placeholder', 'anything', 'not-needed', 'your_api_key_here'])('the key %s is an ordinary word', (key) => {
  vi.stubEnv('OPENAI_API_KEY', key)
  const redactor = new Redactor([], withKey(key))
  const text = `Is there ${key} else?`
  expect([redactor.value(text), inAnswer(redactor, text)]).toEqual([text, text])
})

test('redact takes paths, with all that is below them, and patterns', () => {
  const body = { users: [{ card: { number: 4242 }, name: 'Ann' }], text: 'Write to ann@shop.example today' }
  expect(new Redactor(['users.*.card', /\S+@\S+/]).value(body)).toEqual({
    users: [{ card: { number: '[redacted]' }, name: 'Ann' }],
    text: 'Write to [redacted] today',
  })
})

test('an answer that repeats a blanked value gets that of the request that replays it', () => {
  const [recording, replaying] = [new Redactor(), new Redactor()]
  recording.value({ password: 'first-value-1' })
  replaying.value({ password: 'second-value-2' })
  const saved = inAnswer(recording, 'You sent first-value-1.')
  expect(saved).not.toContain('first-value')
  expect(applyEdits(saved, replaying.editsToRestore(saved))).toBe('You sent second-value-2.')
  expect(applyEdits(saved, new Redactor().editsToRestore(saved))).toBe('You sent [redacted].')
})

test('a password that the model made up stays in its answer', () => {
  expect(inAnswer(new Redactor(), '{"password":"Summer-2027"}')).toBe('{"password":"Summer-2027"}')
})

test('the sample keys of manuals stay in an answer, and a key that is masked in part does not', () => {
  const samples = `AKIAIOSFODNN7${'EXAMPLE'} ghp_${'x'.repeat(36)} sk-proj-${'X'.repeat(24)}`
  expect(inAnswer(new Redactor(), samples)).toBe(samples)
  expect(inAnswer(new Redactor(), `ghp_${TAIL.slice(0, 20)}${'x'.repeat(16)}`)).toBe('[redacted]')
})

test('editing a text in pieces gives what editing it whole does', () => {
  fc.assert(
    fc.property(fc.array(fc.stringMatching(/^[ab]{0,4}$/)), (pieces) => {
      const whole = pieces.join('')
      const edits = [...whole.matchAll(/aba/g)].map(({ index }) => ({ start: index, end: index + 3, text: 'X' }))
      expect(editPieces(pieces, edits).join('')).toBe(whole.replaceAll('aba', 'X'))
    }),
    { seed: 1 },
  )
})

test('a password in a table is blanked, and a key for sorting is no credential', () => {
  vi.stubEnv('SORT_KEY', 'price_ascending')
  expect(new Redactor().value('| password | Zq32xw |\nprice_ascending')).toBe(
    '| password | [redacted] |\nprice_ascending',
  )
})
