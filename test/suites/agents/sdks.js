import { query } from '@anthropic-ai/claude-agent-sdk'
import { approveAll, CopilotClient } from '@github/copilot-sdk'
import { onTestFinished } from 'vitest'
import { CLAUDE_ENVIRONMENT, CLEAN_ENVIRONMENT } from './programs.js'

const { HOME, VENDOR } = process.env

export const claude = (prompt, options) =>
  query({
    prompt,
    options: {
      cwd: HOME,
      model: 'claude-opus-5',
      allowedTools: ['Agent', 'Glob'],
      agents: { helper: { description: 'Helps.', prompt: 'Help.', model: 'claude-haiku-4-5', tools: ['Glob'] } },
      env: CLAUDE_ENVIRONMENT,
      ...options,
    },
  })

export async function last(messages) {
  let latest
  for await (const message of messages) latest = message
  return latest
}

export async function copilot(baseUrl = `${VENDOR}/v1`) {
  const env = {
    ...CLEAN_ENVIRONMENT,
    COPILOT_OFFLINE: 'true',
    COPILOT_PROVIDER_BASE_URL: baseUrl,
    COPILOT_MODEL: 'gpt-5',
  }
  const client = new CopilotClient({ workingDirectory: HOME, useLoggedInUser: false, env })
  onTestFinished(() => client.stop())
  return client.createSession({
    model: 'gpt-5',
    provider: { type: 'openai', baseUrl, apiKey: 'dummy' },
    onPermissionRequest: approveAll,
  })
}

/** Each function gives a prompt to an SDK that `usage` tracks, and waits for its end. */
export const TRACKED = {
  claude: (usage, prompt) => last(usage.track(claude(prompt))),
  copilot: async (usage, prompt) => usage.track(await copilot()).sendAndWait({ prompt }),
}
