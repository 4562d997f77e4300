import { existsSync, readFileSync, realpathSync } from 'node:fs'
import { basename, relative } from 'node:path'
import { InputError } from '../basics/error.js'
import { parseJson, readText } from '../basics/files.js'
import { LIMITS } from '../basics/limits.js'
import { plain } from '../basics/text.js'
import { readEvidence } from '../evidence/read.js'
import { LATEST_EVIDENCE } from '../evidence/store.js'
import { recordsOfRun } from '../model/raw.js'
import { entryLine, withLines } from '../pricing/edit.js'
import { Listings } from '../pricing/lists/choose.js'
import type { Listing } from '../pricing/lists/listing.js'
import { recogniseList } from '../pricing/lists/recognise.js'
import { expandPath, findPriceFile, loadPrices } from '../pricing/load.js'
import { PRICE_FILE } from '../pricing/names.js'
import { isJsonBook } from '../pricing/parse.js'
import { PriceList } from '../pricing/price-list.js'
import { MILLION, rescale } from '../pricing/units.js'
import { stillUnpriced, type UnpricedModel } from '../pricing/unpriced.js'
import type { ImportResult } from '../views/price-import.js'
import { writeOutput } from './output.js'

export interface ImportFlags {
  prices?: string
  provider?: string
}

type Wanted = Pick<UnpricedModel, 'name' | 'names' | 'rates'>

const NEW_FILE = '# US dollars per million tokens.\n'

/** Adds the rates of the named models, or else of the latest run's unpriced ones, to the price file. */
export async function importPrices(listPath: string, named: string[], flags: ImportFlags): Promise<ImportResult> {
  const { source, listings } = readList(listPath, flags.provider)
  const target = flags.prices ?? (process.env.QUICKSTARTED_PRICES || findPriceFile() || PRICE_FILE)
  const file = relative('.', expandPath(target))
  const pricing = existsSync(file) ? loadPrices(file) : null
  const prices = new PriceList(pricing?.rates)
  const wanted = named.length > 0 ? namedModels(named, prices) : await modelsOfLatestRun(prices)

  const result: ImportResult = {
    file,
    source,
    added: [],
    kept: named.filter((model) => prices.has(model)),
    not_added: [],
  }
  for (const model of wanted) {
    const choice = listings.choose(model.names)
    if (choice.kind === 'found') {
      const { provider, names, rates } = choice.listing
      // Two snapshots may both come down to the name that was requested.
      if (result.added.some((added) => added.model.toLowerCase() === choice.name.toLowerCase())) continue
      const lacks = [...model.rates].filter((rate) => rates[rate] === undefined)
      result.added.push({ model: choice.name, provider, listed_as: names[0] ?? choice.name, rates, lacks })
    } else if (choice.kind === 'disagree') {
      result.not_added.push({ model: model.name, reason: 'its listings disagree', listings: choice.listings })
    } else {
      const absent = flags.provider === undefined ? 'the list does not have it' : `${flags.provider} does not list it`
      result.not_added.push({ model: model.name, reason: choice.kind === 'absent' ? absent : choice.reason })
    }
  }

  const today = new Date().toISOString().slice(0, 10)
  const lines = result.added.flatMap(({ model, provider, listed_as, rates }) => [
    plain(`# ${source} (${basename(listPath)}): ${listed_as} at ${provider}, imported ${today}`),
    entryLine(model, rescale(rates, MILLION, pricing?.per_tokens ?? MILLION)),
  ])
  if (lines.length > 0) addLines(file, lines)
  return result
}

function readList(path: string, provider: string | undefined): { source: string; listings: Listings } {
  const list = parseJson(readText(expandPath(path), LIMITS.payloadBytes), path)
  const format = recogniseList(list)
  if (!format) {
    const lists = "LiteLLM's model_prices_and_context_window.json, models.dev's api.json or OpenRouter's /api/v1/models"
    throw new InputError(`${path}: this is not a price list that can be imported; download ${lists}`)
  }
  const all = format.listings(list)
  return { source: format.source, listings: new Listings(provider === undefined ? all : from(provider, all, path)) }
}

function from(provider: string, listings: Listing[], path: string): Listing[] {
  const own = listings.filter((listing) => listing.provider.toLowerCase() === provider.trim().toLowerCase())
  if (own.length > 0) return own
  const known = [...new Set(listings.map((listing) => listing.provider))].sort().join(', ')
  throw new InputError(`${path}: there is no provider ${JSON.stringify(provider)}; the list has ${known}`)
}

const namedModels = (models: string[], prices: PriceList): Wanted[] =>
  models.filter((model) => !prices.has(model)).map((name) => ({ name, names: [name.trim()], rates: new Set() }))

async function modelsOfLatestRun(prices: PriceList): Promise<Wanted[]> {
  if (existsSync(LATEST_EVIDENCE)) return stillUnpriced(recordsOfRun(await readEvidence()), prices)
  throw new InputError(`${LATEST_EVIDENCE}: there is no run to take the models from; run the tests, or name the models`)
}

function addLines(file: string, lines: string[]): void {
  const exists = existsSync(file)
  const text = exists ? readFileSync(file, 'utf8') : NEW_FILE
  if (isJsonBook(text, file))
    throw new InputError(`${file}: rates are added only to TOML; name such a file with --prices`)
  const updated = withLines(text, lines, file)
  if (updated === undefined) {
    throw new InputError(`${file}: there is no place to add a model; put its models under a [models] header`)
  }
  // The price file may be a link to one that several projects share.
  writeOutput(exists ? realpathSync(file) : file, updated)
}
