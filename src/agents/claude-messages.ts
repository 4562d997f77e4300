import { isObject, type Json, object, objects, text } from '../basics/json.js'
import type { Session } from '../meter/execution.js'
import type { SubAgents } from './sub-agents.js'

/** A query of `@anthropic-ai/claude-agent-sdk`. */
export interface Query extends AsyncIterable<unknown> {
  interrupt(options: { cancelQueued: boolean }): Promise<unknown>
  close?(): void
  usage_EXPERIMENTAL_MAY_CHANGE_DO_NOT_RELY_ON_THIS_API_YET?(options: object): Promise<unknown>
}

/** Any other stream would be booked as a call that never happened. */
export function isClaudeQuery(value: object): value is Query {
  const query = value as Query | null
  return typeof query?.[Symbol.asyncIterator] === 'function' && typeof query.interrupt === 'function'
}

type Step = Promise<IteratorResult<unknown>>

/** Puts `pull` between a query and its reader, and returns the query's own `next`. `leave` runs when the reader stops early. */
export function tap(query: Query, pull: (next: () => Step) => Step, leave: () => Promise<void>): () => Step {
  const source = query[Symbol.asyncIterator]()
  const [next, end, fail] = [source.next.bind(source), source.return?.bind(source), source.throw?.bind(source)]
  const iterator = {
    next: () => pull(next),
    return: (value?: unknown) => leave().then(() => end?.(value) ?? { done: true, value }),
    throw: (error?: unknown) => leave().then(() => fail?.(error) ?? Promise.reject(error)),
    [Symbol.asyncIterator]: () => iterator,
  }
  for (const key of Reflect.ownKeys(iterator) as (keyof typeof iterator)[]) {
    Object.defineProperty(query, key, { value: iterator[key], configurable: true, writable: true })
  }
  return next
}

/** Tells from a query's messages which sub-agent each is from. A sub-agent is known by the tool use that started it. */
export class ClaudeSpeakers {
  private readonly toolOwners = new Map<string, Session>()

  constructor(private readonly subAgents: () => SubAgents) {}

  of(message: Json): Session {
    return this.subAgent(text(message.parent_tool_use_id), text(message.subagent_type))
  }

  /** Notes the tools that an answer asks for, and says whether there are any. */
  noteTools(answer: Json, speaker: Session): boolean {
    const tools = objects(answer.content).filter(({ type }) => type === 'tool_use')
    for (const { id, input } of tools) {
      this.toolOwners.set(String(id), speaker)
      const name = text(object(input).subagent_type)
      if (name) this.subAgent(String(id), name)
    }
    return tools.length > 0
  }

  /** A sub-agent's last call is not forwarded as a message, but its result has that call's exact usage. */
  lastCallIn(message: Json): { session: Session; toolUse: string; usage: Json; model: string | undefined } | undefined {
    const result = object(message.tool_use_result)
    const toolUse = toolUseAnsweredBy(message)
    if (!toolUse || !result.agentId || !isObject(result.usage)) return undefined
    const session = this.subAgent(toolUse, text(result.agentType))
    return { session, toolUse, usage: result.usage, model: text(result.resolvedModel) }
  }

  private subAgent(toolUse: string | undefined, name: string | undefined): Session {
    return this.subAgents().sessionOf(toolUse, name, toolUse === undefined ? undefined : this.toolOwners.get(toolUse))
  }
}

export const toolUseAnsweredBy = (message: Json): string | undefined =>
  text(objects(object(message.message).content)[0]?.tool_use_id)
