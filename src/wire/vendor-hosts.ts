// On these hosts every POST is taken to cost money, unless its path is known to be free.

const either = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'))

const OPENAI_FREE = either(
  /\/(?:assistants|chatkit|conversations|moderations|traces|webhook_endpoints)(?:\/|$)/,
  /^\/v1\/projects\//,
  /\/threads(?!.*\/runs)/,
  /\/evals(?!.*\/runs$)/,
  /\/vector_stores(?!.*\/search$)/,
  /\/agents(?!\/sessions$|\/sessions\/.+\/events$|\/automations)/,
  /\/realtime\/(?:.*client_secrets|\w*sessions|calls\/.+)$/,
  /\/chat\/completions\/|\/audio\/voice|\/graders\/validate$/,
)
const ANTHROPIC_FREE = either(
  // Claude Code's own housekeeping
  /^\/api\//,
  /^\/v1\/(?:agents|compliance|environments|memory_stores|tunnels|user_profiles)(?:\/|$)/,
  /^\/v1\/sessions\/[^/]+(?:\/resources.*)?$/,
)
const GOOGLE_FREE = either(
  /:(?:countTokens|computeTokens|fetchPredictOperation|register|wait)$|\/count-tokens:/,
  /\/(?:auth_tokens|fileSearchStores)$/,
  /\/(?:agents|credentials|environments)(?:\/[^/:]+)?$/,
)
const MISTRAL_FREE = either(
  /^\/v\d\/(?:agents|audio\/voices|client|libraries$|prompts|service-accounts)/,
  /^\/v1\/(?:connectors(?!.*\/call$)|observability(?!.*judging$))/,
)
const OPENROUTER_FREE =
  /^\/api\/v1\/(?:analytics|auth|byok|generation|guardrails|keys|observability|scim|workspaces)(?:\/|$)/

const VENDORS: [name: string, host: RegExp, free?: RegExp][] = [
  ['openai', /^(?:\w+\.)?api\.openai\.com$/, OPENAI_FREE],
  ['azure', /\.openai\.azure\.com$|\.services\.ai\.azure\.com$/, OPENAI_FREE],
  ['anthropic', /^api\.anthropic\.com$/, ANTHROPIC_FREE],
  ['gemini', /^generativelanguage\.googleapis\.com$/, GOOGLE_FREE],
  ['vertex', /^(?:[\w-]+-)?aiplatform(?:\.\w+\.rep)?\.googleapis\.com$/, GOOGLE_FREE],
  ['bedrock', /^bedrock-(?:agent-)?runtime(?:-fips)?\.[\w-]+\.amazonaws\.com$|^bedrock-mantle\.[\w-]+\.api\.aws$/],
  ['mistral', /^(?:api|codestral)\.mistral\.ai$/, MISTRAL_FREE],
  ['cohere', /^api\.cohere\.(?:com|ai)$/, /\/(?:check-api-key|connectors|datasets)(?:\/|$)/],
  ['openrouter', /^(?:\w+\.)?openrouter\.ai$/, OPENROUTER_FREE],
  ['vercel', /^ai-gateway\.vercel\.sh$/, /\/(?:status|results|client-secrets)$/],
  ['xai', /^(?:[\w-]+\.)?api\.x\.ai$/, /\/(?:tokenize-text|client_secrets)$/],
  ['together', /^api\.together\.(?:xyz|ai)$/, /\/(?:estimate-price|preview)$/],
  ['groq', /^api\.groq\.com$/],
  ['deepseek', /^api\.deepseek\.com$/],
  ['voyage', /^api\.voyageai\.com$/],
  ['deepinfra', /^api\.deepinfra\.com$/],
  ['replicate', /^api\.replicate\.com$/],
  ['perplexity', /^api\.perplexity\.ai$/],
  ['fireworks', /^api\.fireworks\.ai$/],
  ['cerebras', /^api\.cerebras\.ai$/],
  ['sambanova', /^api\.sambanova\.ai$/],
  ['moonshot', /^api\.moonshot\.ai$/],
  ['zai', /^api\.z\.ai$/],
  ['jina', /^api\.jina\.ai$/],
  ['huggingface', /^(?:router|api-inference)\.huggingface\.co$/],
]

/** Counting tokens, storing files, stopping work and managing the account. */
const FREE_EVERYWHERE = either(
  /[/:](?:count[_-]tokens|input_tokens|tokenize|detokenize|estimate-token-count|cancel|pause|archive)$/,
  /\/(?:files|uploads|skills|vaults|webhooks|oauth|organizations?)(?:\/|$)/,
)

function vendorEntryAt(host: string): (typeof VENDORS)[number] | undefined {
  const hostname = host.toLowerCase().replace(/\.?(?::\d+)?$/, '')
  return VENDORS.find(([, pattern]) => pattern.test(hostname))
}

/** The name of the vendor whose public host this is. */
export const vendorAt = (host: string): string | undefined => vendorEntryAt(host)?.[0]

/** Agents that are logged in to a subscription call these, in formats of their own. */
export const isSubscriptionHost = (hostname: string): boolean =>
  /^(chatgpt\.com|cloudcode-pa\.googleapis\.com|api\.(\w+\.)?githubcopilot\.com)$/.test(hostname)

/** Whether a domain is a vendor's host, or has one below it. */
export const mayCoverVendor = (domain: string): boolean =>
  ['', 'api.', 'router.', 'ai-gateway.', 'generativelanguage.', 'bedrock-runtime.'].some((name) =>
    vendorAt(name + domain),
  ) || /^(amazonaws\.com|([\w-]+\.)?api\.aws|(ai\.)?azure\.com|com|ai)$/.test(domain)

/** Whether the host is a vendor's, and a POST to this path is not known to be free. */
export function isBilledAtVendor(host: string, path: string): boolean {
  const vendor = vendorEntryAt(host)
  if (!vendor) return false
  const [, , free] = vendor
  return !FREE_EVERYWHERE.test(path) && !free?.test(path)
}
