import { isObject, type Json, object, objects, text, tryParse } from '../basics/json.js'
import type { ModelRequest } from './request.js'

/** What a request shows of itself before it goes. */
export interface RequestShape {
  model: string | null
  /**
   * Guards can refuse all but an `unlikely` request. A `likely` one stops being a call if its answer is not a vendor's,
   * and an `unlikely` one becomes a call if it is.
   */
  likelihood: 'certain' | 'likely' | 'unlikely'
  streams: boolean
  /** A server of the suite's own is an `app`. On a path that vendors have, it may be playing one. */
  receiver: 'vendor' | 'app' | 'app or fake vendor'
}

/** The fields that hold a prompt, for formats whose paths an app may have too. */
const PROMPT_FIELDS: Record<string, string[]> = {
  chat: ['messages', 'prompt', 'agent_id'],
  anthropic: ['messages'],
  responses: ['input', 'prompt', 'instructions', 'previous_response_id', 'conversation'],
  'llama-cpp': ['prompt', 'input_prefix'],
  'mistral-conversations': ['inputs'],
  'hosted-job': ['input_file_id', 'input_files', 'training_file', 'environment_id', 'requests', 'prompt'],
  embeddings: ['input', 'inputs', 'content'],
  cohere: ['message', 'messages', 'prompt', 'texts', 'inputs', 'images'],
  ollama: ['messages', 'prompt', 'input'],
  'gemini-interactions': ['input', 'agent'],
}

const OTHER_PROMPT_FIELDS = ['messages', 'prompt', 'input', 'inputs', 'query', 'document', 'documents', 'file', 'image']

/** These vendors turn down a request without a model, so one that lacks it is for somebody else. */
const NEEDS_MODEL = ['ollama', 'anthropic', 'cohere', 'gemini-interactions']

/** A body with a model and only these asks for nothing else, as when Ollama is told to load one. */
const SETTINGS = /^(model|stream|stream_options|keep_alive|options|background|max_\w*tokens)$/

export function shapeOf(request: ModelRequest): RequestShape {
  const { route, body, path } = request
  const named = namedModel(request)
  // Azure's URL names a deployment, and the body may name the model behind it.
  const model = (route.format.name === 'chat' ? named || route.model : route.model || named) || null
  const streams = /stream/i.test(path) || route.format.name === 'ollama' || asksForStream(body)
  return { model, likelihood: likelihoodOf(request, model), streams, receiver: receiverOf(request) }
}

function receiverOf({ toMeteredServer, route }: ModelRequest): RequestShape['receiver'] {
  if (!toMeteredServer) return 'vendor'
  return route.customary ? 'app or fake vendor' : 'app'
}

function likelihoodOf(request: ModelRequest, model: string | null): RequestShape['likelihood'] {
  const { route, body } = request
  if (route.polls !== undefined) return 'unlikely'
  if (route.distinctive || route.model) return 'certain'
  if (model && (route.customary || route.modelHeader)) return 'certain'
  if (route.modelHeader) return 'unlikely'

  const promptFields = PROMPT_FIELDS[route.format.name] ?? OTHER_PROMPT_FIELDS
  if (body === undefined) return likelihoodUnread(request, promptFields)
  const fields = tryParse(body)
  // A compressed body that this Node cannot undo is unread, and not known to be something else.
  if (!isObject(fields))
    return request.header('content-encoding') ? likelihoodUnread(request, promptFields) : 'unlikely'
  const hasPrompt = promptFields.some((name) => fields[name] != null)
  if (model) return hasPrompt || hasOnlySettings(fields) ? 'certain' : 'unlikely'
  if (route.customary) return hasPrompt ? 'certain' : 'unlikely'
  return likelyIf(hasPrompt && !NEEDS_MODEL.includes(route.format.name))
}

function likelihoodUnread(request: ModelRequest, promptFields: string[]): RequestShape['likelihood'] {
  const { bodyStart } = request
  if (bodyStart) return likelyIf(['model', ...promptFields].some((name) => bodyStart.includes(`"${name}"`)))
  return likelyIf(receiverOf(request) !== 'app')
}

const likelyIf = (condition: boolean | undefined): RequestShape['likelihood'] => (condition ? 'likely' : 'unlikely')

const hasOnlySettings = (fields: Json): boolean => Object.keys(fields).every((name) => SETTINGS.test(name))

function namedModel({ route, header, body }: ModelRequest): string | undefined {
  if (route.modelHeader) return header(route.modelHeader)
  if (!body) return undefined
  return modelNamedIn(body) ?? (route.format.name === 'hosted-job' ? firstModelOfBatch(body) : undefined)
}

/** Each request of an Anthropic batch names its own model. The first serves the guards until the results are read. */
function firstModelOfBatch(body: string): string | undefined {
  const [first] = objects(object(tryParse(body)).requests)
  return text(object(first?.params).model)
}

/** The same words inside a prompt cannot match, since its quotes are escaped. */
const asksForStream = (body: string | undefined): boolean => body !== undefined && /"stream": ?true/.test(body)

const EDGE_CHARACTERS = 300
const MODEL_AT_START = /^\{(?:"\w+":[\w.]+,)*"model":"([^"\\]+)"/
const MODEL_AT_END = /,"model":"([^"\\]+)"(?:,"\w+":[\w.]+)*\}$/

/** The top-level `model` of a JSON body. It is usually at one end, which spares parsing a long prompt. */
export function modelNamedIn(body: string): string | undefined {
  const atEdge = MODEL_AT_START.exec(body.slice(0, EDGE_CHARACTERS)) ?? MODEL_AT_END.exec(body.slice(-EDGE_CHARACTERS))
  // A slice would keep the whole body in memory for as long as the record.
  if (atEdge) return text(tryParse(`"${atEdge[1]}"`))
  return text(object(tryParse(body)).model)
}
