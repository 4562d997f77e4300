import type { Execution, PromptPart } from './schema.js'

export const TRANSCRIPT_SUFFIX = '.transcript'

/** A piece of a prompt or of a reply. */
export interface SavedPassage {
  kind: PromptPart['kind']
  name?: string
  /** The id that a tool's call and its result share. */
  id?: string
  text: string
  /** The text lies between the first `start` and the last `end` characters of the passage with this number. */
  within?: { passage: number; start: number; end: number }
}

/** What an execution was asked, what it said and how that was judged. All of it is redacted text. */
export interface SavedAnswer {
  /** The input of its case. */
  question?: string
  output?: string
  /** By the score's name. */
  reasons?: Record<string, string>
  /** The message that it failed with. */
  failure?: string
  /** What the failed assertion compared. */
  expected?: string
  actual?: string
}

export type Answers = ReadonlyMap<Execution, SavedAnswer>

type Step = number | [from: number, count: number]

/** A line of a transcripts file. `call` is the key that a record has as `transcript`, and `answer` an execution's. */
export type TranscriptLine =
  | { run: string }
  | {
      call: string
      session: number
      /** Passages that the calling process has not listed before. They are numbered from 0 in each process. */
      added: SavedPassage[]
      /** The prompt: passages by number, and runs of the prompt of the process's call number `base`. */
      steps: Step[]
      base?: number
    }
  | { call: string; reply: string }
  | ({ answer: string } & SavedAnswer)
  // Release 0.2.0 saved failures so.
  | { execution: string; failure: string }

/** A call's prompt, as passages by number and runs of the prompt of the call `base`, and its reply. */
export interface SavedCall {
  steps: Step[]
  base?: string
  reply?: string
}

/** A run's prompts and replies, still without what they repeat. */
export interface Transcripts {
  /** By the process that made the calls. */
  passages: Record<string, SavedPassage[]>
  calls: Record<string, SavedCall>
}

/** A call's key is its process and its number there. */
export const processOf = (call: string): string => call.split('-')[0] ?? ''
