import { isObject, type Json, object, text } from '../../basics/json.js'
import type { PromptPart } from '../../domain/schema.js'

export type Role = 'system' | 'user' | 'assistant'

/** Why a block's text says nothing about its tokens. */
export type Sizing =
  /** Media, history that the vendor holds, or a tool that the vendor defines. */
  | 'hidden'
  /** A conversation that the vendor holds, or a tool that it runs and whose results it adds to the prompt unseen. */
  | 'varying'
  /** The last answer's reasoning, sent back encrypted or in summary. */
  | 'reasoning'
  /** An item of the last answer, sent back by its id. */
  | 'reference'

/** The smallest piece of a prompt that we tell apart: a tool's definition, a text, a tool call or its result. */
export interface PromptBlock {
  kind: PromptPart['kind']
  /** A tool's name. */
  name?: string
  text: string
  callId?: string
  sizing?: Sizing
}

const HOSTED_TOOL = /search|fetch|retrieval|code_?(execution|interpreter)|mcp|url_?context|maps|advisor|image_gen/i
const SECONDS: Record<string, number> = { m: 60, h: 3600 }

export const asText = (value: unknown): string => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''))

/** Most formats take one item, or a bare string, in place of a list. */
export function itemsOf(content: unknown): Json[] {
  const items = Array.isArray(content) ? content : [content]
  return items.map((item) => (typeof item === 'string' ? { type: 'text', text: item } : item)).filter(isObject)
}

export function roleOf(role: unknown): Role {
  if (role === 'system' || role === 'developer') return 'system'
  return role === 'assistant' || role === 'model' ? 'assistant' : 'user'
}

/** A marker can move from call to call without changing the prompt. */
export function withoutMarker(item: Json): Json {
  const { cache_control, prompt_cache_breakpoint, providerOptions, ...rest } = item
  return rest
}

/** A request in the order that a prefix cache sees it: tools, the system prompt, then the history. */
export class Prompt {
  readonly blocks: PromptBlock[] = []
  /** For each cache marker, the number of blocks that it covers. */
  readonly markers: number[] = []
  /** The last of them that asks for an hour, which has a rate of its own. */
  lastHourMarker: number | undefined
  /** How long the request asks its cache entries to last, in seconds. */
  lifetime: number | undefined
  /** The request turned the vendor's automatic cache off. */
  markersOnly = false
  /** The id of the stored answer that this request continues. */
  continues: string | undefined
  /** Options whose change drops the cached history. */
  settings: Record<string, unknown> = {}
  private readonly toolsByCall = new Map<string, string>()

  say(kind: Role, words: unknown): void {
    if (words != null && words !== '') this.blocks.push({ kind, text: asText(words) })
  }

  defineTool(name: unknown, definition: unknown): void {
    this.blocks.push({ kind: 'tools', name: text(name), text: asText(definition) })
  }

  /** Answers do not always list the calls of such a tool, so it gets no name under which it could seem unused. */
  defineVendorTool(type: unknown, definition: unknown): void {
    const sizing = HOSTED_TOOL.test(String(type)) ? 'varying' : 'hidden'
    this.blocks.push({ kind: 'tools', text: asText(definition), sizing })
  }

  callTool(id: unknown, name: unknown, input: unknown): void {
    if (typeof id === 'string' && typeof name === 'string') this.toolsByCall.set(id, name)
    this.blocks.push({ kind: 'assistant', text: `${text(name) ?? ''}(${asText(input)})`, callId: text(id) })
  }

  /** `read` adds the result's content, which may mix text and media. All of it is then put under the tool's name. */
  toolResult(id: unknown, name: unknown, read: () => void): void {
    const callId = text(id)
    const first = this.blocks.length
    read()
    for (const block of this.blocks.slice(first)) {
      if (block.kind !== 'media') block.kind = 'tool_result'
      block.name = this.toolsByCall.get(callId ?? '') ?? text(name)
      block.callId = callId
    }
  }

  media(source: unknown): void {
    this.blocks.push({ kind: 'media', text: asText(source), sizing: 'hidden' })
  }

  reasoning(words: unknown): void {
    this.blocks.push({ kind: 'assistant', text: asText(words), sizing: 'reasoning' })
  }

  stored(id: unknown, sizing: Sizing = 'hidden'): void {
    if (id) this.blocks.push({ kind: 'stored', text: asText(id), sizing })
  }

  continueFrom(answerId: unknown): void {
    this.continues = text(answerId)
    this.stored(this.continues)
  }

  /** Notes a cache marker, if there is one, after the blocks so far. */
  mark(marker: unknown): void {
    if (!marker) return
    this.markers.push(this.blocks.length)
    const { ttl } = object(marker)
    if (ttl === '1h') this.lastHourMarker = this.blocks.length
    this.keepFor(ttl)
  }

  /** Takes a lifetime such as `5m` or `24h`. */
  keepFor(ttl: unknown): void {
    const [, amount, unit = ''] = /^(\d+)([mh])$/.exec(text(ttl) ?? '') ?? []
    if (amount) this.lifetime = Math.max(this.lifetime ?? 0, Number(amount) * (SECONDS[unit] ?? 0))
  }
}
