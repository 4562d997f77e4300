import { isObject, text } from '../basics/json.js'

// Vendors nest the pieces of a stream differently but name them alike, so one walk serves them all.

/** The fields that hold the text of a reply. */
export const REPLY_WORDS = ['text', 'content', 'delta', 'response', 'completion', 'generation', 'outputText', 'refusal']

const CONTAINERS = [
  ...['choices', 'candidates', 'generations', 'outputs', 'step', 'item', 'message', 'delta', 'content', 'parts'],
  ...['content_block', 'contentBlockDelta', 'contentBlockStart', 'start', 'reasoningContent', 'reasoning_details'],
  ...['tool_calls', 'function', 'function_call', 'functionCall', 'toolUse', 'audio', 'inlineData', 'thinking'],
]
const CONTENT = [
  ...REPLY_WORDS,
  ...['transcript', 'data'],
  ...['reasoning', 'reasoning_content', 'thinking', 'tool_plan', 'name', 'toolName', 'arguments', 'partial_json'],
]
const MOST_DEPTH = 8

/** Whether an event of a stream holds text, reasoning, audio or a tool call. An opening event, a role or a ping does not. */
export function hasContent(value: unknown, depth = 0): boolean {
  if (depth > MOST_DEPTH) return false
  if (Array.isArray(value)) return value.some((item) => hasContent(item, depth + 1))
  if (!isObject(value) || value.type === 'error') return false
  // OpenAI's own tools have no name.
  if (text(value.type)?.endsWith('_call')) return true
  return (
    CONTENT.some((key) => text(value[key])) || CONTAINERS.some((key) => value[key] && hasContent(value[key], depth + 1))
  )
}
