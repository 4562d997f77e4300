import * as z from 'zod/mini'

// A recording as the code works with it. `block-table.ts` makes this into what a file holds, and back.

export const FORMAT_VERSION = 3

const headers = z.record(z.string(), z.string())

export const request = z.object({
  method: z.string(),
  path: z.string(),
  /** Only those that could change the answer. Query parameters of that kind are here too, as `?name`. */
  headers: z.optional(headers),
  body: z.optional(z.unknown()),
})

/** Checked in one step, since a stream has thousands. */
const texts = z.custom<string[]>((list) => Array.isArray(list) && list.every((item) => typeof item === 'string'))

/** Events of a stream that differ only in a few values. Each list of `values` fills one gap of `each`. */
const series = z
  .object({ each: texts, values: z.array(texts).check(z.minLength(1)) })
  .check(
    z.refine(
      ({ each, values }) =>
        each.length === values.length + 1 && values.every((one) => one.length === values[0]?.length),
    ),
  )

export const responseHead = z.object({
  status: z.int().check(z.minimum(200), z.maximum(599)),
  headers,
  /** The caller stopped reading here. */
  abandoned: z.optional(z.boolean()),
  /** The vendor reported an error inside a successful response. */
  failed: z.optional(z.boolean()),
  /** The error came from a mock or a server of the suite's own, so the test meant it. */
  staged: z.optional(z.boolean()),
})

const response = z.extend(responseHead, {
  /** How many pieces a stream arrived in. */
  chunks: z.optional(z.int().check(z.minimum(1))),
  // The body is in the most readable of these that gives back the same bytes.
  json: z.optional(z.unknown()),
  text: z.optional(z.array(z.union([z.string(), series]))),
  gzip: z.optional(z.string()),
})

const milliseconds = z.optional(z.number().check(z.minimum(0)))

export const folders = z.record(z.string(), z.enum(['root', 'home', 'temporary', 'scratch']))

const exchange = z.object({
  /** The older format that it was recorded in, which kept no times, no server and fewer headers. */
  from_format: z.optional(z.literal([1, 2])),
  recorded_at: z.optional(z.string()),
  server: z.optional(z.string()),
  /** The `describe` whose hook sent it. Those of a file share a recording, and a filter runs only some. */
  suite: z.optional(z.string()),
  first_byte_ms: milliseconds,
  first_token_ms: milliseconds,
  duration_ms: milliseconds,
  /** It was under way when its execution ran into this limit. */
  timed_out: z.optional(
    z.object({
      limit: z.enum(['timeout', 'max_seconds']),
      ms: z.number(),
      missing: z.optional(z.enum(['vendor', 'account', 'judge', 'recording', 'interrupted'])),
    }),
  ),
  /** Its execution went on to its end without waiting for the answer. */
  outlived: z.optional(z.boolean()),
  /** How it ended without an answer, where no retry got one. A caller's own timeout is among these. */
  broke: z.optional(z.enum(['abandoned', 'network_error'])),
  /** It is from a run that was cut short. It is kept beside those of the latest whole run, until the next run. */
  provisional: z.optional(z.boolean()),
  /** The folders of the recording machine that the request names. */
  folders: z.optional(folders),
  request,
  /** Absent if none came. */
  response: z.optional(response),
})

export const executionHead = z.object({
  side: z.nullable(z.string()),
  repetition: z.int(),
  /** It was stopped before its verdict, as by a timeout or a budget. */
  cut_short: z.optional(z.boolean()),
  /** Requests that the suite's own server handled by making the recorded calls, as method and path. */
  passed_on: z.optional(z.array(z.string())),
})

const execution = z.extend(executionHead, { exchanges: z.array(exchange) })

export const heading = z.object({
  test: z.string(),
  /** Which of the tests with this name, if not the first. */
  occurrence: z.optional(z.int()),
  case: z.optional(z.string()),
})

export const recording = z.extend(heading, {
  /** The choices of a search that stopped early. */
  trail: z.optional(z.unknown()),
  executions: z.array(execution),
})

export type Heading = z.infer<typeof heading>
export type Recording = z.infer<typeof recording>
export type RecordedExecution = z.infer<typeof execution>
export type Exchange = z.infer<typeof exchange>
export type RecordedRequest = z.infer<typeof request>
export type RecordedResponse = z.infer<typeof response>
export type RecordedBody = Pick<RecordedResponse, 'json' | 'text' | 'gzip'>
export type Series = z.infer<typeof series>

/** Whether the vendor answered, and with no error. */
export const isGood = ({ response }: Exchange): boolean =>
  response !== undefined && response.status < 400 && !response.failed

/** Its execution timed out before the answer was whole. */
export const isCutOff = ({ response, timed_out }: Exchange): boolean =>
  timed_out !== undefined && (response === undefined || response.abandoned === true)

/** Whether `auto` plays an exchange. It does not play a vendor's error, since the vendor may answer this time. */
export function isWorthPlaying(exchange: Exchange, recorded: RecordedExecution | undefined): boolean {
  if (isCutOff(exchange)) return !exchange.timed_out?.missing
  return isGood(exchange) && !(recorded?.cut_short && exchange.response?.abandoned)
}
