import { CLI, project } from './workspace.mjs'

const FEATURES = ['function_calling', 'vision', 'prompt_caching', 'tool_choice', 'response_schema', 'pdf_input']

/** As many fields as a real listing has. One in ten has a rate for long prompts. */
function listing(at) {
  const provider = `provider-${at % 50}`
  const fields = {
    litellm_provider: provider,
    mode: 'chat',
    max_input_tokens: 200_000,
    max_output_tokens: 8192,
    input_cost_per_token: (1 + (at % 17)) * 1e-7,
    output_cost_per_token: (4 + (at % 31)) * 1e-6,
    cache_read_input_token_cost: 3e-8,
    ...(at % 10 === 0 && { input_cost_per_token_above_200k_tokens: 6e-6 }),
    ...Object.fromEntries(FEATURES.map((feature) => [`supports_${feature}`, true])),
  }
  return [`${provider}/${at % 3 ? '' : 'eu/'}model-${at}`, fields]
}

/** A made-up LiteLLM list. The real one has about 3,000 listings. */
function importing(size) {
  const list = Object.fromEntries(Array.from({ length: size }, (_, at) => listing(at)))
  const cwd = project({ 'list.json': JSON.stringify(list, null, 4) })
  return { cwd, args: [CLI, 'prices', 'import', 'list.json', 'model-7'], prints: 'model-7' }
}

export const PRICE_SCENARIOS = {
  'prices: import from a list': () => Object.fromEntries([10, 3000, 30_000].map((size) => [size, importing(size)])),
}
