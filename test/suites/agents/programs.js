// Each function runs a real agent program on a prompt, through the gateway, and gives what it printed.
// With `shell` the program may run commands, and with `cwd` it works in that folder.
import { mkdirSync, realpathSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'

const { HOME, PATH, TZ, VENDOR } = process.env
const WORKSPACE = join(import.meta.dirname, 'workspace')
// Some programs leave files in the temporary folder, as Gemini CLI does after an error.
const TMPDIR = join(HOME, 'tmp')
for (const folder of [WORKSPACE, TMPDIR]) mkdirSync(folder, { recursive: true })

export const CLEAN_ENVIRONMENT = { PATH, HOME, TMPDIR }

export const CLAUDE_ENVIRONMENT = {
  ...CLEAN_ENVIRONMENT,
  CLAUDE_CODE_TMPDIR: HOME,
  ANTHROPIC_BASE_URL: VENDOR,
  ANTHROPIC_API_KEY: 'dummy',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
}

async function run(path, args, env, cwd = WORKSPACE) {
  const program = realpathSync(join(import.meta.dirname, '../node_modules', path))
  const { stdout } = await execa(program, args, { cwd, env: { ...env, TZ }, extendEnv: false, stdin: 'ignore' })
  return stdout
}

export const PROGRAMS = {
  async claude(usage, prompt, { shell, cwd } = {}) {
    const args = ['-p', prompt, '--model', 'claude-opus-5', '--allowedTools', shell ? 'Bash' : 'Glob']
    const env = await usage.env(CLAUDE_ENVIRONMENT)
    return run(`@anthropic-ai/claude-agent-sdk-linux-${process.arch}/claude`, args, env, cwd)
  },

  async codex(usage, prompt, { shell, cwd } = {}) {
    const url = await usage.gateway(`${VENDOR}/v1`)
    const access = shell ? ['-s', 'danger-full-access'] : []
    const args = ['exec', ...access, '--skip-git-repo-check', '-m', 'gpt-5', '-c', `openai_base_url="${url}"`, prompt]
    return run('@openai/codex/bin/codex.js', args, { ...CLEAN_ENVIRONMENT, CODEX_API_KEY: 'dummy' }, cwd)
  },

  async 'codex-sdk'(usage, prompt) {
    const { Codex } = await import('@openai/codex-sdk')
    const codex = new Codex({ baseUrl: await usage.gateway(`${VENDOR}/v1`), apiKey: 'dummy', env: CLEAN_ENVIRONMENT })
    const thread = codex.startThread({ model: 'gpt-5', skipGitRepoCheck: true, workingDirectory: WORKSPACE })
    return (await thread.run(prompt)).finalResponse
  },

  async gemini(usage, prompt, { shell, cwd } = {}) {
    const settings = {
      security: { auth: { selectedType: 'gemini-api-key' } },
      privacy: { usageStatisticsEnabled: false },
      model: { disableLoopDetection: true },
    }
    mkdirSync(join(HOME, '.gemini'), { recursive: true })
    writeFileSync(join(HOME, '.gemini/settings.json'), JSON.stringify(settings))
    const env = await usage.env({
      ...CLEAN_ENVIRONMENT,
      GEMINI_API_KEY: 'dummy',
      GOOGLE_GEMINI_BASE_URL: VENDOR,
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
    })
    const access = shell ? ['--allowed-tools', 'run_shell_command'] : []
    return run('@google/gemini-cli/bundle/gemini.js', ['-m', 'gemini-2.5-pro', ...access, '-p', prompt], env, cwd)
  },
}
