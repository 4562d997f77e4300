import { seeded } from './random.js'

const KEY = 'q7Lm2Zx9Kp44Ab77rT5vW1yB8nC3dF6gH0jS'
const NAMES =
  `api_key apiKey x-api-key Authorization authorization_token client_secret DB_PASSWORD passwd db.pass pwd salt
  cookie token nextToken max_tokens key cacheKey value auth credentials SECRET_KEY_BASE password_file session sig code
  signature model url server_url tools headers extra_headers properties content text`.split(/\s+/)
const VALUES = [
  ...['sk-', 'ghp_', 'hf_', 'xoxb-', 'lsv2_pt_', 'AIza', 'Bearer ', 'bearer ', 'Token ', ''].map((kind) => kind + KEY),
  ...['dummy', 'not-needed', 'Xk9$mP2v', 'open the door', 'getKey()', 'own-key-4f2x', 'query-4f2x', 'variable-4f2x'],
  'AKIAQ7LM2ZX9KP44AB77',
  '3f2b8c1e-9d4a-4b7e-8a6f-1c2d3e4f5a6b',
  'postgres://app:p4ss@db/shop',
  'arn:aws:iam::123456789012:role/a',
  `https://mcp.example/${KEY}/sse`,
  `https://hooks.slack.com/services/T0/B0/${KEY}`,
  `-----BEGIN RSA PRIVATE KEY-----\n${KEY}\n-----END RSA PRIVATE KEY-----`,
]
const SIGNS = ['=', ': ', '="', '": "', '\\":\\"', ' = ', ' ', ' is ']
const BETWEEN = ['\n', '\\n', ' ', '&', '?', '", "', '; ', '/']

const SENT_WITH = { authorization: 'Bearer own-key-4f2x', 'x-shop-key': 'Xk9$mP2v', 'helicone-auth': 'open the door' }
export const HEAD = {
  path: '/v1/chat/completions?key=query-4f2x',
  header: (name) => SENT_WITH[name],
  headerNames: () => Object.keys(SENT_WITH),
}
export const ENVIRONMENT = { SHOP_TOKEN: 'variable-4f2x', SHOP_KEY_NAME: 'getKey()' }

/** Bodies that mix names and values. Digests of what old releases made of them are pinned, so they never change. */
export function oldBodies() {
  const random = seeded(12)
  const any = (list) => list[Math.floor(random() * list.length)]
  const pair = () => any(BETWEEN) + any(NAMES) + any(SIGNS) + any(VALUES)
  const leaf = () => (random() < 0.5 ? any(VALUES) : pair() + pair())
  const fields = (depth) => ({ [any(NAMES)]: item(depth - 1), [any(NAMES)]: item(depth - 1) })
  const item = (depth) => (depth === 0 ? leaf() : any([leaf, fields, () => [item(depth - 1)]])(depth))
  return Array.from({ length: 3000 }, () => fields(3))
}
