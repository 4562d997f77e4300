import type { RawRecord } from '../domain/raw.js'
import type { OutlineQueue } from '../prompts/outline-queue.js'
import { rememberToolCalls } from '../prompts/tool-names.js'
import type { CallTranscript } from '../transcripts/writer.js'
import type { Answer } from '../wire/format.js'
import type { ModelRequest } from '../wire/request.js'

export interface Outlining {
  outlines: OutlineQueue
  /** Whether an outline may be written after its call's answer. */
  mayWait: boolean
}

/** Follows one call for its outline and, if they are on, for its transcript. */
export class CallWatch {
  /** When a replayed call was really sent. */
  recordedAt: number | undefined
  private outline: string | undefined

  constructor(
    private request: ModelRequest | undefined,
    private readonly session: object,
    private readonly outlining: Outlining,
    readonly transcript?: CallTranscript,
  ) {}

  /** Has the prompt outlined while the vendor works, and lets go of it. */
  handOverPrompt(): void {
    const { outlines, mayWait } = this.outlining
    if (this.request) this.outline = outlines.add(this.request, this.session, mayWait)
    this.request = undefined
  }

  /** Points a call's first record at what is saved of it. Further records are of prompts that the vendor made. */
  annotate(record: RawRecord, answer: Answer): void {
    const { outlines, mayWait } = this.outlining
    this.handOverPrompt()
    if (!mayWait || outlines.isFull) outlines.flush()
    record.outline = this.outline
    if (this.outline && this.recordedAt) record.recorded_at = this.recordedAt
    record.transcript = this.transcript?.save()
    rememberToolCalls(answer)
  }

  end(): void {
    this.request = undefined
    this.transcript?.end()
  }
}
