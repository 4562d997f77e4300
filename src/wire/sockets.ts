import { count, type Json, object, text } from '../basics/json.js'
import type { Format } from './format.js'
import { geminiLive } from './formats/gemini.js'
import { realtime, TRANSCRIBED } from './formats/realtime.js'
import { responses } from './formats/responses.js'

/** What a server's message says about a response. `whole` is one that begins and ends in the same message. */
export interface SocketEvent {
  step: 'begin' | 'end' | 'whole' | 'rejected'
  id?: string
}

/** How a vendor's WebSocket carries model calls. */
export interface SocketProtocol {
  format: Format
  /** Only messages whose text matches this are parsed, which spares the audio. */
  marks: RegExp
  /** Matches the text of a server's message that holds a piece of an answer. */
  content: RegExp
  /** The model that a message of either side sets for the conversation. */
  modelIn(message: Json): string | undefined
  /** Whether a client's message asks for a response. */
  asks(message: Json): boolean
  /** Responses come one after another, and a message during one belongs to it. */
  oneAtATime?: boolean
  eventIn(message: Json): SocketEvent | undefined
}

function openAiEvent(message: Json): SocketEvent | undefined {
  const id = text(object(message.response).id)
  if (message.type === 'response.created') return { step: 'begin', id }
  if (/^response\.(done|completed|incomplete|failed)$/.test(String(message.type))) return { step: 'end', id }
  if (message.type === TRANSCRIBED) return { step: 'whole' }
  return message.type === 'error' ? { step: 'rejected' } : undefined
}

const openAiSocket = {
  marks:
    /"type": ?"(?:response\.(?:create|created|done|completed|incomplete|failed)|session\.\w+|error|[\w.]+transcription\.completed)"/,
  content: /"type": ?"response\.[\w.]+\.delta"/,
  modelIn: (message: Json) => text(message.model ?? object(message.session).model),
  asks: (message: Json) => message.type === 'response.create',
  eventIn: openAiEvent,
}

const geminiSocket: SocketProtocol = {
  format: geminiLive,
  marks: /"(?:setup|client_?[cC]ontent|tool_?[rR]esponse|modelTurn|toolCall|usageMetadata)"/,
  content: /"(?:modelTurn|toolCall)"/,
  modelIn: (message) => text(object(message.setup).model)?.replace(/^.*models\//, ''),
  asks(message) {
    const content = object(message.clientContent ?? message.client_content)
    return Boolean(content.turnComplete ?? content.turn_complete ?? message.toolResponse ?? message.tool_response)
  },
  oneAtATime: true,
  eventIn(message) {
    if (count(object(message.usageMetadata).totalTokenCount)) return { step: 'end' }
    return object(message.serverContent).modelTurn || message.toolCall ? { step: 'begin' } : undefined
  },
}

const PROTOCOLS: [path: RegExp, protocol: SocketProtocol][] = [
  [/\/(?:v1|openai)\/realtime$/, { ...openAiSocket, format: realtime }],
  [/\/responses$/, { ...openAiSocket, format: responses }],
  [/[./]BidiGenerateContent(?:Constrained)?$/, geminiSocket],
]

/** The protocol of a WebSocket at this path, if it is a vendor's. */
export function socketProtocolAt(pathname: string): SocketProtocol | undefined {
  return PROTOCOLS.find(([pattern]) => pattern.test(pathname))?.[1]
}

export const MODEL_IN_QUERY = /(?<=[?&](?:model|deployment)=)[^&]+/

export function modelInQuery(path: string): string | undefined {
  const encoded = MODEL_IN_QUERY.exec(path)?.[0]
  return encoded && (new URLSearchParams(`model=${encoded}`).get('model') as string)
}

/** Transcribing the caller's audio is a call of its own, to a model that the session names. */
export function transcriberIn(message: Json): string | undefined {
  const session = object(message.session)
  return text(object(session.input_audio_transcription ?? object(object(session.audio).input).transcription).model)
}
