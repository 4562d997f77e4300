import type { Environment } from '../basics/environment.js'

/** The environment variables that a model vendor's own SDKs and programs read. */
interface Vendor {
  keys: string[]
  /** The first is the one that `usage.env()` sets if the environment has only a key. */
  urls?: string[]
  defaultUrl?: string
}

// General cloud credentials, such as AWS's, Google Cloud's and GitHub's, are not here: tests need them for other things.
const VENDORS = {
  openai: {
    keys: ['OPENAI_API_KEY', 'CODEX_API_KEY'],
    urls: ['OPENAI_BASE_URL', 'OPENAI_API_BASE'],
    defaultUrl: 'https://api.openai.com/v1',
  },
  anthropic: {
    keys: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN'],
    urls: ['ANTHROPIC_BASE_URL', 'ANTHROPIC_API_BASE', 'ANTHROPIC_API_URL'],
    defaultUrl: 'https://api.anthropic.com',
  },
  gemini: {
    keys: ['GEMINI_API_KEY', 'GOOGLE_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY'],
    urls: ['GOOGLE_GEMINI_BASE_URL'],
    defaultUrl: 'https://generativelanguage.googleapis.com',
  },
  groq: { keys: ['GROQ_API_KEY'], urls: ['GROQ_BASE_URL'], defaultUrl: 'https://api.groq.com' },
  together: { keys: ['TOGETHER_API_KEY'], urls: ['TOGETHER_BASE_URL'], defaultUrl: 'https://api.together.ai/v1' },
  cerebras: { keys: ['CEREBRAS_API_KEY'], urls: ['CEREBRAS_BASE_URL'], defaultUrl: 'https://api.cerebras.ai' },
  cohere: { keys: ['CO_API_KEY', 'COHERE_API_KEY'], urls: ['CO_API_URL'], defaultUrl: 'https://api.cohere.com' },
  // These have no address that is the same for everyone.
  vertex: { keys: [], urls: ['GOOGLE_VERTEX_BASE_URL'] },
  azure: { keys: ['AZURE_OPENAI_API_KEY', 'AZURE_OPENAI_AD_TOKEN'], urls: ['AZURE_OPENAI_ENDPOINT'] },
  ollama: { keys: ['OLLAMA_API_KEY'], urls: ['OLLAMA_HOST'] },
  copilot: { keys: ['COPILOT_PROVIDER_API_KEY', 'COPILOT_GITHUB_TOKEN'], urls: ['COPILOT_PROVIDER_BASE_URL'] },
  // These document no variable for their address.
  others: {
    keys: [
      ...['AI_GATEWAY_API_KEY', 'ANTHROPIC_FOUNDRY_API_KEY', 'AWS_BEARER_TOKEN_BEDROCK', 'AZURE_API_KEY'],
      ...['CURSOR_API_KEY', 'DASHSCOPE_API_KEY', 'DEEPINFRA_API_KEY', 'DEEPSEEK_API_KEY', 'FIREWORKS_API_KEY'],
      ...['MISTRAL_API_KEY', 'MOONSHOT_API_KEY', 'OPENROUTER_API_KEY', 'PERPLEXITY_API_KEY', 'REPLICATE_API_TOKEN'],
      ...['SAMBANOVA_API_KEY', 'TOGETHER_AI_API_KEY', 'VOYAGE_API_KEY', 'XAI_API_KEY', 'ZAI_API_KEY'],
    ],
  },
} satisfies Record<string, Vendor>

export const ALL_VENDORS: Vendor[] = Object.values(VENDORS)
export const KEY_VARIABLES = ALL_VENDORS.flatMap(({ keys }) => keys)
export const URL_VARIABLES = ALL_VENDORS.flatMap(({ urls = [] }) => urls)

/** LiteLLM and aider name a base URL after its key, as `GEMINI_API_BASE`. The last two are goose's. */
export const OTHER_URL_VARIABLES = KEY_VARIABLES.filter((name) => name.endsWith('_API_KEY'))
  .flatMap((name) => [name.replace(/KEY$/, 'BASE'), name.replace(/API_KEY$/, 'BASE_URL')])
  .filter((name) => !URL_VARIABLES.includes(name) && !name.startsWith('GOOGLE_'))
  .concat('ANTHROPIC_HOST', 'OPENAI_HOST')

/** Requests to these are signed for their host, so only the proxy can carry them. */
export const SIGNED_URL_VARIABLES = ['AWS_ENDPOINT_URL_BEDROCK_RUNTIME', 'AWS_BEDROCK_RUNTIME_ENDPOINT']

export const PLACEHOLDER = 'quickstarted-placeholder-key'

/** Replay and `plan` must not spend through what capture cannot see. */
export function replaceKeys(env: Environment): void {
  for (const name of KEY_VARIABLES) if (env[name]) env[name] = PLACEHOLDER
}

export const hasVendorKey = (env: Environment): boolean => KEY_VARIABLES.some((name) => env[name])

export const namesReplacedKey = (source: string, env: Environment): boolean =>
  KEY_VARIABLES.some((name) => env[name] === PLACEHOLDER && source.includes(name))
