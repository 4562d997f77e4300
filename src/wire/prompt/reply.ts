import { isObject, object, text } from '../../basics/json.js'
import { REPLY_WORDS } from '../content.js'
import { asText } from './prompt.js'

// Vendors nest a reply's pieces differently but name them alike, whole or streamed, so one walk reads them all.

const CONTAINERS = [
  ...['choices', 'candidates', 'generations', 'results', 'output', 'outputs', 'steps', 'step', 'item'],
  ...['message', 'delta', 'content', 'content_block', 'parts', 'start'],
  ...['tool_calls', 'function', 'function_call', 'functionCall', 'toolUse'],
]
const ARGUMENTS = ['arguments', 'partial_json', 'input', 'args']

/** Reasoning and audio, and events that repeat what other events hold. */
const LEFT_OUT = /reasoning|thinking|thought|audio|\.done$|content_part|^tool-input|^stream-end$/
const STREAMS_ARGUMENTS = /(arguments|call_input)\.delta$/

/** Puts a reply's text and its tool calls together from a whole answer, or from the events of a stream. */
export class Reply {
  /** By choice, since the chunks of several take turns. */
  private readonly words = new Map<unknown, string>()
  private readonly calls: { name: string; input: string }[] = []

  add(value: unknown, choice: unknown = 0): void {
    if (Array.isArray(value)) for (const item of value) this.add(item, choice)
    if (!isObject(value)) return
    const type = text(value.type ?? value.event_type) ?? ''
    if (value.thought || LEFT_OUT.test(type)) return

    // The last event of a Responses stream has the whole answer, which some servers have not sent in pieces.
    const { output } = object(value.response)
    if (Array.isArray(output) && output.length > 0) {
      this.words.clear()
      this.calls.length = 0
      this.add(output)
    }

    const name = text(value.name ?? value.toolName)
    if (name) this.calls.push({ name, input: '' })
    if (STREAMS_ARGUMENTS.test(type)) {
      this.addInput(value.delta)
      return
    }
    for (const key of ARGUMENTS) this.addInput(value[key])
    for (const key of REPLY_WORDS) {
      if (typeof value[key] === 'string') this.words.set(choice, (this.words.get(choice) ?? '') + value[key])
    }
    for (const key of CONTAINERS) {
      const inner = value[key]
      if (key !== 'choices' || !Array.isArray(inner)) this.add(inner, choice)
      else for (const each of inner) this.add(each, each?.index)
    }
  }

  toString(): string {
    const calls = this.calls.map(({ name, input }) => `${name}(${input})`)
    return [...this.words.values(), ...calls].filter(Boolean).join('\n')
  }

  private addInput(piece: unknown): void {
    const call = this.calls.at(-1)
    // A streamed call opens with an empty object.
    if (call && piece != null && !(isObject(piece) && Object.keys(piece).length === 0)) call.input += asText(piece)
  }
}
