import { calendarTime } from '../basics/clock.js'
import { originals } from '../basics/originals.js'
import type { RawRecord } from '../domain/raw.js'
import { toNano } from '../domain/tally.js'
import { promptSize, tokenSum } from '../domain/tokens.js'
import type { Reservation } from '../journal/facts.js'
import type { PriceList } from '../pricing/price-list.js'
import { billingOf } from '../wire/billing.js'
import type { ModelRequest } from '../wire/request.js'
import { CHARACTERS_PER_TOKEN } from './charge.js'
import { uniqueNumber } from './unique-number.js'

/** An answer is taken to be as long as its request allows, up to `most`, and `usual` where that sets no limit. */
const OUTPUT = { usual: 2000, most: 8000 }
/** A call that cannot be priced might cost anything. */
const UNPRICED_USD = 10_000

const OUTPUT_LIMIT = /"(?:max_(?:completion_|output_)?tokens|max(?:Output)?Tokens|num_predict|n_predict)": ?(\d+)/
const CHOICES = /"(?:n|candidate_?[cC]ount)": ?(\d+)/
const TIER = /"(?:service_tier|serviceTier|speed)": ?"(\w+)"/

interface Seen {
  /** The name that the answers gave, which may have a price where an alias has none. */
  answeredAs: string | null
  mostOutput: number
  /** The most by which a prompt outgrew its text, as with images or a history that the vendor holds. */
  mostUnseenInput: number
  /** The latest call's tokens, less those that the length of its request explains. */
  latestExcess: number
  /** Twice the highest cost that an answer gave, which serves where the model has no price. */
  reportedUsd: number | undefined
}

const seenByModel = new Map<string | null, Seen>()

/** What a call will use, judged by its request and by this process's earlier calls to the model. */
export class ExpectedUsage {
  private readonly input: number
  private readonly outputLimit: number
  private readonly choices: number
  private readonly billing: Pick<RawRecord, 'service_tier' | 'region' | 'vendor'>

  constructor(
    private readonly model: string | null,
    { body = '', host, path }: ModelRequest,
  ) {
    this.input = Math.ceil(body.length / CHARACTERS_PER_TOKEN)
    this.outputLimit = Number(OUTPUT_LIMIT.exec(body)?.[1]) || Number.POSITIVE_INFINITY
    this.choices = Number(CHOICES.exec(body)?.[1]) || 1
    this.billing = { ...billingOf(host, path, model), service_tier: TIER.exec(body)?.[1] }
  }

  /** The best guess. */
  get tokens(): number {
    const excess = seenByModel.get(this.model)?.latestExcess ?? Math.min(this.outputLimit, OUTPUT.usual)
    return Math.max(this.input + excess, Math.ceil(this.input / 2), 1)
  }

  /** A guess on the high side. */
  reservation(prices: PriceList): Reservation {
    const { model, outputLimit } = this
    const seen = seenByModel.get(model)
    const allowed = Number.isFinite(outputLimit) ? Math.min(outputLimit, OUTPUT.most) : OUTPUT.usual
    const each = Math.max(allowed, Math.min(outputLimit, 2 * (seen?.mostOutput ?? 0)))
    // Until a model has answered, nothing shows how much of its prompts is hidden.
    const output = Math.max(each * this.choices, seen ? 0 : OUTPUT.usual)
    const tokens = { input: this.input + (seen?.mostUnseenInput ?? 0), output, cache_write: 0, cache_read: 0 }
    const record: RawRecord = {
      model: seen?.answeredAs ?? model,
      requested_model: model,
      tokens,
      origin: 'live',
      ...this.billing,
    }
    const usd = prices.doubtsAbout(record)
      ? (prices.estimate(record).estimated_cost_usd ?? 0)
      : (seen?.reportedUsd ?? UNPRICED_USD)
    const { pid } = originals.process
    return { id: uniqueNumber(), pid, since: calendarTime(), tokens: tokenSum(tokens), nanoUsd: toNano(usd) }
  }

  /** Takes what the call really used. */
  learn({ model, tokens, reported_cost_usd }: RawRecord): void {
    const seen = seenByModel.get(this.model)
    seenByModel.set(this.model, {
      answeredAs: model,
      mostOutput: Math.max(seen?.mostOutput ?? 0, tokens.output ?? 0),
      mostUnseenInput: Math.max(seen?.mostUnseenInput ?? 0, promptSize(tokens) - this.input),
      latestExcess: tokenSum(tokens) - this.input,
      reportedUsd: reported_cost_usd ? Math.max(seen?.reportedUsd ?? 0, 2 * reported_cost_usd) : seen?.reportedUsd,
    })
  }
}
