import type { Recorder } from '../replay/recorder.js'
import { AnswerReader, WholeBody } from '../wire/answer-reader.js'
import { decompress } from '../wire/decompress.js'
import type { Answer, Format, Header } from '../wire/format.js'
import type { Fault } from '../wire/vendor-fault.js'
import type { AnswerHead } from './observer.js'

/** An error says what is wrong in its first lines. */
const ERROR_BYTES = 8192
/** A compressed stream is decoded from its start for each chunk until its first content, as far as this. */
const MOST_BYTES_PROBED = 32_768

/** Decodes a response's body, and shows it to its format's reader and to the recording and the transcript. */
export class AnswerBody {
  /** The bytes so far, as they came. */
  size = 0
  /** A stream has shown its first text, reasoning or tool call. */
  hasContent = false
  readonly answer: Answer
  private readonly reader: AnswerReader | undefined
  private readonly compressed: WholeBody | undefined
  private probe: ((chunk: Uint8Array) => boolean) | undefined
  private error = Buffer.alloc(0)

  /** An error's body has no `format`. */
  constructor(
    format: Format | undefined,
    { header, encoded }: AnswerHead,
    private readonly copies: readonly (Pick<Recorder, 'write'> | undefined)[],
  ) {
    this.reader = format && new AnswerReader(format, header)
    this.answer = this.reader?.answer ?? { usage: [] }
    const encoding = encoded ? header('content-encoding') : undefined
    if (!encoding || encoding === 'identity') return
    if (format && /stream|ndjson/.test(header('content-type') ?? '')) this.probe = probeFor(format, header, encoding)
    const oversized = () => this.reader?.oversized()
    this.compressed = new WholeBody({ oversized }, (body) => {
      const plain = decompress(body, encoding)
      if (plain) this.writePlain(plain)
      else oversized()
    })
  }

  get streamed(): boolean {
    return this.reader?.streamed === true
  }

  get tooLarge(): boolean {
    return this.reader?.tooLarge === true
  }

  get endedInError(): boolean {
    return this.reader?.endedInError === true
  }

  get lacksItsEnd(): boolean {
    return this.reader?.lacksItsEnd === true
  }

  get fault(): Fault | undefined {
    return this.reader?.fault
  }

  /** The start of an error's body. */
  get errorText(): string {
    return this.error.toString()
  }

  /** Says whether the chunk brought the first counts, or the final ones. */
  write(chunk: Uint8Array): boolean {
    const { answer } = this
    const hadCounts = answer.usage.length > 0
    const hadFinalCounts = hadCounts && answer.final
    this.size += chunk.length
    if (this.compressed) this.compressed.write(chunk)
    else this.writePlain(chunk)
    if (this.size > MOST_BYTES_PROBED || this.hasContent) this.probe = undefined
    this.hasContent ||= this.probe?.(chunk) ?? this.reader?.hasContent === true
    if (answer.usage.length === 0 || hadFinalCounts) return false
    return !hadCounts || answer.final === true
  }

  takeParsed(text: string, value: unknown): void {
    for (const copy of this.copies) copy?.write(Buffer.from(text))
    if (this.reader) this.reader.value(value)
    else this.keepError(Buffer.from(text))
  }

  end(): void {
    this.compressed?.end()
    this.reader?.end()
  }

  private writePlain(chunk: Uint8Array): void {
    for (const copy of this.copies) copy?.write(chunk)
    if (this.reader) this.reader.write(chunk)
    else this.keepError(chunk)
  }

  private keepError(chunk: Uint8Array): void {
    this.error = Buffer.concat([this.error, chunk.subarray(0, ERROR_BYTES - this.error.length)])
  }
}

/** Gives a function that takes each chunk of a compressed stream, and says whether there has been content. */
function probeFor(format: Format, header: Header, encoding: string): (chunk: Uint8Array) => boolean {
  let soFar = Buffer.alloc(0)
  return (chunk) => {
    soFar = Buffer.concat([soFar, chunk])
    const reader = new AnswerReader(format, header)
    reader.write(decompress(soFar, encoding) ?? Buffer.alloc(0))
    return reader.hasContent
  }
}
