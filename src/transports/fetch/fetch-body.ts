import { after } from '../../basics/clock.js'
import { LIMITS } from '../../basics/limits.js'
import { bodyText } from '../../wire/body-text.js'
import type { Header } from '../../wire/format.js'
import type { ModelRequest } from '../../wire/request.js'
import { PAUSE_OF_A_DUPLEX_MS } from '../upload.js'
import type { FetchArguments } from './fetch-arguments.js'

type ReadBody = Pick<ModelRequest, 'body' | 'bytes' | 'bodyStart'>

/** Reads a body that is not a string, and leaves `args` able to send it. With `patient`, a stream that pauses is waited for. */
export async function readFetchBody(args: FetchArguments, patient: boolean): Promise<ReadBody> {
  const { header, request } = args
  const given = args.init?.body
  // A body that cannot be read is left for `fetch` to complain about.
  try {
    args.copy()
    if (!given) return await readStream(request?.clone().body, header, patient)
    const copy = new Response(given)
    if (typeof given !== 'object' || !(Symbol.asyncIterator in given)) {
      // The caller may change its form, or fill its buffer again, while we wait for the bytes.
      if (isForm(given)) args.copy({ body: copyOf(given) })
      // A form gets its boundary only when it is encoded.
      args.derivedType = copy.headers.get('content-type') ?? undefined
      const bytes = Buffer.from(await copy.arrayBuffer())
      if ('byteLength' in Object(given)) args.copy({ body: bytes })
      return { bytes, body: bodyText(bytes, (name) => copy.headers.get(name) ?? header(name)) }
    }
    const [kept, read] = copy.body?.tee() ?? []
    // node-fetch takes only Node's streams.
    const body = 'pipe' in given ? process.getBuiltinModule('node:stream').Readable.fromWeb(kept as never) : kept
    args.copy({ body: body as BodyInit })
    return await readStream(read, header, patient)
  } catch {
    return { body: undefined }
  }
}

type Form = FormData | URLSearchParams

/** `instanceof` would miss those of undici's package, of a DOM environment and of a VM pool. */
const isForm = (body: BodyInit): body is Form => 'getAll' in Object(body) && Symbol.iterator in Object(body)

function copyOf(form: Form): Form {
  const copy = new (form.constructor as typeof FormData)()
  for (const [name, value] of form) copy.append(name, value)
  return copy
}

async function readStream(
  stream: ReadableStream<Uint8Array> | null | undefined,
  header: Header,
  patient: boolean,
): Promise<ReadBody> {
  if (!stream) return { body: '' }
  const reader = stream.getReader()
  const chunks: Buffer[] = []
  let size = 0
  let cancelTimer: (() => void) | undefined
  // A two-way stream may send its rest only once it has an answer, so reading it to its end would hang.
  const paused = new Promise<undefined>((resolve) => {
    if (!patient) cancelTimer = after(PAUSE_OF_A_DUPLEX_MS, () => resolve(undefined))
  })
  try {
    while (size <= LIMITS.payloadBytes) {
      const step = await Promise.race([reader.read(), paused])
      if (!step) break
      if (step.done) {
        const bytes = Buffer.concat(chunks)
        return { bytes, body: bodyText(bytes, header) }
      }
      chunks.push(Buffer.from(step.value))
      size += step.value.length
    }
  } finally {
    cancelTimer?.()
  }
  reader.cancel().catch(() => {})
  return { body: undefined, bodyStart: Buffer.concat(chunks).toString() }
}
