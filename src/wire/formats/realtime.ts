import { count, isObject, object, objects, text } from '../../basics/json.js'
import { tokenSum } from '../../domain/tokens.js'
import { beyondTotal, chargeFields, fees, knownFields, mediaOf, under, unreadFields } from '../charges.js'
import { type Format, noteFinish, noteToolCall, splitPrompt } from '../format.js'

const KNOWN = knownFields(
  ...['type', 'input_tokens', 'output_tokens', 'total_tokens'],
  ...under(
    'input_token_details',
    'cached_tokens',
    'cached_tokens_details',
    'text_tokens',
    'audio_tokens',
    'image_tokens',
  ),
  ...under('output_token_details', 'text_tokens', 'audio_tokens', 'reasoning_tokens'),
)
export const TRANSCRIBED = 'conversation.item.input_audio_transcription.completed'

/** OpenAI's Realtime API. It is shown the first and the last message of each response, or a whole transcription. */
export const realtime: Format = {
  name: 'realtime',
  marks: /"type"/g,
  reader: (answer) => (payload) => {
    const response = payload.type === TRANSCRIBED ? payload : object(payload.response)
    answer.recognised = true
    answer.id ??= text(response.id)
    if (payload.type === 'response.created') return
    answer.final = true
    noteFinish(answer, object(response.status_details).reason ?? response.status)
    for (const item of objects(response.output)) if (item.type === 'function_call') noteToolCall(answer, item.name)
    if (!isObject(response.usage)) return

    const { usage } = response
    const given = object(usage.input_token_details)
    const tokens = splitPrompt(count(usage.input_tokens), count(usage.output_tokens), null, count(given.cached_tokens))
    const cached = object(given.cached_tokens_details)
    const media = mediaOf({
      audio_input: (count(given.audio_tokens) ?? 0) - (count(cached.audio_tokens) ?? 0),
      audio_cache_read: cached.audio_tokens,
      audio_output: object(usage.output_token_details).audio_tokens,
      image_input: (count(given.image_tokens) ?? 0) - (count(cached.image_tokens) ?? 0),
    })
    const cachedMedia = fees({
      'cached tokens that may be audio': given.audio_tokens && tokens.cache_read && !given.cached_tokens_details,
      'cached images': cached.image_tokens,
    })
    const unread = [...beyondTotal(usage.total_tokens, tokenSum(tokens)), ...unreadFields(usage, KNOWN)]
    // A response that was cancelled before it began really used nothing.
    answer.idle = response.status === 'cancelled' && tokenSum(tokens) === 0
    answer.usage = [{ tokens, media, counts_complete: true, ...chargeFields([...cachedMedia, ...unread]) }]
  },
}
