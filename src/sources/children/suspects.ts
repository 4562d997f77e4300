import { basename } from 'node:path'
import type { Environment } from '../../basics/environment.js'
import { isGatewayUrl } from '../gateway/address.js'
import { isNode, type Program, UNKNOWN_PROGRAM } from './command-line.js'
import { dropsPreload } from './node-options.js'
import { goesThroughGateway, URL_VARIABLES, VENDORS, variablesPastGateway } from './vendor-variables.js'

/** Programs that call a model by their nature, with a saved login if there is no key. */
const AGENTS =
  /^(claude|codex|gemini|copilot|aider|goose|opencode|cursor-agent|amp|qwen|cline|crush|droid|kiro-cli|kimi|vibe|openhands|llm)(-runtime|-(x86_64|aarch64)-.*)?$/
const INTERPRETERS =
  /^(pythonw?|pypy|py|uvx?|pipx|poetry|pdm|hatch|pixi|conda|(micro)?mamba|ruby|bundle|perl|php|deno|bunx?|java|mvn|gradle|kotlin|scala|dotnet|go|cargo|swift|dart|Rscript|julia|lua|elixir|mix|pwsh|powershell|g?make|just)[\d.]*$/
const CONTAINER_TOOLS = /^(docker(-compose)?|podman(-compose)?|nerdctl|finch|kubectl|apptainer|singularity)$/
const HTTP_TOOLS = /^(curl|wget)$/
const PROBE = /^(--version|-V|--help)$/
/** A tool for database migrations has the same name. */
const GOOSE_AGENT_COMMANDS = /^(run|s|session|term|acp|web|)$/
const PERMISSION_MODEL = /(^|\s)--(experimental-)?permission\b/

/** Whether a Node program would be stopped from reading our preload, and crash. */
export const restrictsNode = (programs: Program[], env: Environment): boolean =>
  PERMISSION_MODEL.test(env.NODE_OPTIONS ?? '') || programs.some(isRestrictedNode)

const isRestrictedNode = ({ runtime, args, assignments }: Program): boolean =>
  (isNode(runtime) && PERMISSION_MODEL.test(args.join(' '))) ||
  (assignments ?? []).some((each) => PERMISSION_MODEL.test(each.replace('NODE_OPTIONS=', ' ')))

/** The user names a program, a script, or the start of a command line. */
export function isIgnored({ name, runtime, args }: Program, ignored: readonly string[] = []): boolean {
  const line = `${[name, ...args].join(' ')} `
  const script = args.find((arg) => !arg.startsWith('-')) ?? ''
  return ignored.some(
    (entry) =>
      line.startsWith(`${entry} `) || [runtime, script, basename(script)].includes(entry) || basename(entry) === name,
  )
}

/** The first program that may call a model where nothing meters it. `preloaded` says whether Node programs load us. */
export function suspectAmong(programs: Program[], env: Environment, preloaded: boolean): Program | undefined {
  if (hasGatewayOfItsOwn(env)) return undefined
  const startsNode = programs.some(({ runtime }) => isNode(runtime))
  return programs.find((program) => {
    const { name, runtime, args, assignments } = program
    const line = [...(assignments ?? []), ...args].join(' ')
    if (isGatewayUrl(line)) return false
    if (isNode(runtime)) return !preloaded || assignments === null || assignments.some(dropsPreload)
    if (PROBE.test(args.join(' '))) return false
    if (isAgent(program)) {
      const onlyStartsNode = startsNode && runtime !== name
      return !onlyStartsNode && !isPointedAtGateway(program, env)
    }
    if (HTTP_TOOLS.test(name)) return variablesPastGateway(env).some((variable) => mentions(line, variable, env))
    if (!runsAnything(program)) return false
    return variablesPastGateway(env).some((variable) => env[variable] || line.includes(`${variable}=`))
  })
}

export const canCallModels = (program: Program): boolean =>
  isNode(program.runtime) || isAgent(program) || runsAnything(program) || HTTP_TOOLS.test(program.name)

const isAgent = ({ name, args }: Program): boolean =>
  AGENTS.test(name) && (name !== 'goose' || GOOSE_AGENT_COMMANDS.test(args[0] ?? ''))

function runsAnything({ name, runtime, readsInput, isUnread }: Program): boolean {
  if (readsInput || isUnread || name === UNKNOWN_PROGRAM) return true
  return INTERPRETERS.test(name) || INTERPRETERS.test(runtime) || CONTAINER_TOOLS.test(name)
}

/** A variable of the user's own holds a gateway's address, so they have seen to this program themselves. */
const hasGatewayOfItsOwn = (env: Environment): boolean =>
  Object.entries(env).some(([name, value]) => !URL_VARIABLES.includes(name) && isGatewayUrl(value ?? ''))

function isPointedAtGateway({ name }: Program, env: Environment): boolean {
  if (name === 'claude') return goesThroughGateway(VENDORS.anthropic, env) && !usesCloud(env)
  if (name.startsWith('copilot')) return goesThroughGateway(VENDORS.copilot, env)
  // Codex takes its address from its arguments or its configuration only.
  if (name.startsWith('codex')) return false
  const hasGateway = URL_VARIABLES.some((variable) => isGatewayUrl(env[variable] ?? ''))
  return hasGateway && !variablesPastGateway(env).some((variable) => env[variable])
}

const usesCloud = (env: Environment): boolean =>
  ['BEDROCK', 'VERTEX', 'FOUNDRY'].some((cloud) => /^(1|true)$/i.test(env[`CLAUDE_CODE_USE_${cloud}`] ?? ''))

/** A command names a variable, or holds its value already. */
function mentions(line: string, name: string, env: Environment): boolean {
  const value = env[name]
  return Boolean(value) && (line.includes(name) || line.includes(value as string))
}
